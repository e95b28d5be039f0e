"""Publishers that come and go with the cameras, and that know whether anyone listens."""

from collections.abc import Mapping
from typing import Any

from rclpy.node import Node

from reid_ros.cameras.message_fields import Message
from reid_ros.ros.graph import message_class


class Outlets:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publishers: dict[str, Any] = {}

    def offer(self, types: Mapping[str, str]) -> None:
        """From now on, exactly these topics, each with its type."""
        for topic in self._publishers.keys() - types.keys():
            self._node.destroy_publisher(self._publishers.pop(topic))
        for topic in types.keys() - self._publishers.keys():
            kind = message_class(types[topic])
            self._publishers[topic] = self._node.create_publisher(kind, topic, 5)

    def wanted(self, topic: str) -> bool:
        return topic in self._publishers and self._publishers[topic].get_subscription_count() > 0

    def publish(self, topic: str, message: Message) -> None:
        self._publishers[topic].publish(message)
