"""Starts the nodes that reid_ros.ros.launch_plan chooses."""

import sys

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from reid_ros.errors import InputError
from reid_ros.ros.launch_plan import ARGUMENTS, plan


def nodes(context: LaunchContext) -> list[Node]:
    given = {name: LaunchConfiguration(name).perform(context) for name in ARGUMENTS}
    try:
        planned = plan(given)
    except InputError as error:
        print(f"reid: {error}", file=sys.stderr)
        sys.exit(2)
    return [
        Node(
            package="reid_ros",
            executable=node.executable,
            namespace=node.namespace,
            parameters=[node.parameters],
            output="screen",
            on_exit=Shutdown(),
        )
        for node in planned
    ]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in ARGUMENTS.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=nodes)])
