"""Starts the nodes that reid_ros.ros.launch_plan chooses."""

import sys

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown, TimerAction
from launch.events.process import ProcessExited
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from reid_ros.errors import InputError
from reid_ros.ros.interface import ARGUMENTS
from reid_ros.ros.launch_plan import RESTART_AFTER_S, PlannedNode, plan


def start(node: PlannedNode, restarted: int = 0) -> Node:
    # launch's own `respawn` would restart a node that was given bad input, for ever.
    def on_exit(event: ProcessExited, context: LaunchContext) -> list[Action]:
        step = "go on" if context.is_shutdown else node.after_exit(event.returncode, restarted)
        if step == "restart":
            return [TimerAction(period=RESTART_AFTER_S, actions=[start(node, restarted + 1)])]
        return [Shutdown()] if step == "stop" else []

    return Node(
        package=node.package,
        executable=node.executable,
        name=node.name,
        namespace=node.namespace,
        parameters=[node.parameters],
        arguments=list(node.arguments),
        remappings=list(node.remappings),
        output="screen",
        on_exit=on_exit,
    )


def nodes(context: LaunchContext) -> list[Node]:
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    try:
        return [start(node) for node in plan(given)]
    except InputError as error:
        print(f"reid: {error}", file=sys.stderr)
        sys.exit(2)


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])
