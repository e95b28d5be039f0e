"""Stands for a camera's driver: passes the player's images on, in a process that can be killed."""

import sys

from rclpy.node import Node

from reid_ros.ros.graph import message_class
from reid_ros.ros.spin import spin


def relay(source: str, topic: str, kind: str) -> Node:
    node = Node("camera", namespace=topic.rpartition("/")[0])
    publisher = node.create_publisher(message_class(kind), topic, 5)
    node.create_subscription(
        message_class(kind), source, lambda image: publisher.publish(image), 5, raw=True
    )
    return node


if __name__ == "__main__":
    spin(lambda: relay(*sys.argv[1:4]))
