"""Follows the ROS graph: finds topics as they appear, and subscribes in a way that they reach."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from reid_ros.cameras.message_fields import Message

REPORTS = "reid_ros/msg/VehicleDetectionArray"


def message_class(name: str) -> Any:
    """Of a type such as sensor_msgs/msg/Image. Raises ImportError or AttributeError without it."""
    package, _, leaf = name.rpartition("/")
    return getattr(import_module(package.replace("/", ".")), leaf)


def topic_types(node: Node) -> dict[str, str]:
    return {topic: types[0] for topic, types in node.get_topic_names_and_types() if types}


def every(node: Node, period_s: float, callback: Callable[[], None]) -> None:
    """A timer on the wall clock, which runs while a bag's clock stands still."""
    node.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def qos_of(topic: str, depth: int, reliable: bool = True) -> QoSProfile:
    latched = topic.endswith("/tf_static")
    return QoSProfile(
        depth=100 if latched else depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


class Subscriptions:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._held: dict[str, tuple[bool, Any]] = {}

    def __contains__(self, topic: str) -> bool:
        return topic in self._held

    def follow(
        self,
        topic: str,
        kind: str,
        callback: Callable[[str, Message], None],
        depth: int,
        lossy: bool = False,
    ) -> None:
        """Subscribes, or does so anew if the publishers' reliability has changed."""
        # A reliable subscriber gets nothing from a best-effort publisher.
        reliable = not lossy and all(
            publisher.qos_profile.reliability == ReliabilityPolicy.RELIABLE
            for publisher in self._node.get_publishers_info_by_topic(topic)
        )
        if topic in self._held and self._held[topic][0] == reliable:
            return
        self.drop(topic)
        subscription = self._node.create_subscription(
            message_class(kind), topic, partial(callback, topic), qos_of(topic, depth, reliable)
        )
        self._held[topic] = reliable, subscription

    def drop(self, topic: str) -> None:
        if topic in self._held:
            self._node.destroy_subscription(self._held.pop(topic)[1])
