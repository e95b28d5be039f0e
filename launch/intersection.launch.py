"""Starts the nodes that reid_ros.ros.launch_plan chooses.

`ros2` runs this file in the system's Python, which lacks our requirements. So it imports nothing
of ours, and gets the plan from a process in the Python that the nodes run in.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

from ament_index_python import get_package_prefix
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown, TimerAction
from launch.events.process import ProcessExited
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

ARGUMENTS = json.loads((Path(__file__).parents[1] / "config/launch_arguments.json").read_bytes())


def start(node: dict[str, Any], restarted: int = 0) -> Node:
    # launch's own `respawn` would restart a node that was given bad input, for ever.
    def on_exit(event: ProcessExited, context: LaunchContext) -> list[Action]:
        if context.is_shutdown:
            return []
        if event.returncode != node["final_status"] and restarted < node["restarts"]:
            again = start(node, restarted + 1)
            return [TimerAction(period=node["restart_after_s"], actions=[again])]
        return [Shutdown()] if node["essential"] else []

    return Node(
        **{key: node[key] for key in ("package", "executable", "name", "namespace", "arguments")},
        parameters=[node["parameters"]],
        remappings=[tuple(pair) for pair in node["remappings"]],
        output="screen",
        on_exit=on_exit,
    )


def planned(given: dict[str, str]) -> list[dict[str, Any]]:
    planner = Path(get_package_prefix("reid_ros"), "lib/reid_ros/launch_plan")
    answer = subprocess.run([planner, json.dumps(given)], stdout=subprocess.PIPE)
    if answer.returncode:
        sys.exit(answer.returncode)
    return json.loads(answer.stdout.splitlines()[-1])


def nodes(context: LaunchContext) -> list[Node]:
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    return [start(node) for node in planned(given)]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])
