"""Follows the ROS graph: finds topics as they appear, and subscribes in a way that they reach."""

import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from reid_ros.cameras.message_fields import Message
from reid_ros.cameras.topics import CAMERA_INFO, REPORTS

# Asking for publishers' QoS is slow, and it seldom changes while their number doesn't.
_RECHECK_S = 2.0


def message_class(name: str) -> Any:
    """Of a type such as sensor_msgs/msg/Image. Raises ImportError or AttributeError without it."""
    package, _, leaf = name.rpartition("/")
    return getattr(import_module(package.replace("/", ".")), leaf)


@cache
def is_installed(kind: str) -> bool:
    try:
        message_class(kind)
    except (ImportError, AttributeError):
        return False
    return True


def topic_types(node: Node) -> dict[str, str]:
    """Of the topics that somebody publishes."""
    topics = node.get_topic_names_and_types()
    return {topic: types[0] for topic, types in topics if types and node.count_publishers(topic)}


def report_cameras(node: Node, types: Mapping[str, str]) -> dict[str, str]:
    """The camera of each topic of reports in the node's namespace."""
    prefix = node.get_namespace().rstrip("/") + "/"
    return {
        topic: topic.removeprefix(prefix).rpartition("/")[0]
        for topic, kind in types.items()
        if kind == REPORTS and topic.startswith(prefix)
    }


def every(node: Node, period_s: float, callback: Callable[[], None]) -> None:
    """A timer on the wall clock, which runs while a bag's clock stands still."""
    node.create_timer(period_s, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))


def qos_of(topic: str, depth: int, reliable: bool = True, latched: bool = False) -> QoSProfile:
    static = topic.endswith("/tf_static")
    return QoSProfile(
        depth=100 if static else depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL
        if latched or static
        else DurabilityPolicy.VOLATILE,
    )


@dataclass
class _Held:
    qos: QoSProfile
    publishers: int
    checked_s: float
    subscription: Any = None
    number: int = 0
    """Its publisher's count of the latest message."""
    ascending: bool = False


class Subscriptions:
    """`on_loss` is told a topic, and how many of its messages DDS didn't deliver."""

    def __init__(self, node: Node, on_loss: Callable[[str, int], None] | None = None) -> None:
        self._node = node
        self._on_loss = on_loss
        self._held: dict[str, _Held] = {}

    def __contains__(self, topic: str) -> bool:
        return topic in self._held

    def follow(
        self,
        topic: str,
        kind: str,
        callback: Callable[[str, Message], None],
        depth: int,
        lossy: bool = False,
        raw: bool = False,
    ) -> None:
        """Subscribes, or does so anew if the publishers' QoS has changed."""
        publishers, now_s = self._node.count_publishers(topic), time.monotonic()
        if (old := self._held.get(topic)) and (
            lossy or (old.publishers == publishers and now_s - old.checked_s < _RECHECK_S)
        ):
            return
        qos = qos_of(topic, depth, reliable=False) if lossy else self._matching(topic, kind, depth)
        if old and old.qos == qos:
            old.publishers, old.checked_s = publishers, now_s
            return
        self.drop(topic)
        held = self._held[topic] = _Held(qos, publishers, now_s)

        def deliver(message: Message, info: dict[str, Any]) -> None:
            self._count(topic, held, info["publication_sequence_number"] or 0)
            callback(topic, message)

        # Each event handler would be one more thing for the executor to poll at every wake.
        events = SubscriptionEventCallbacks(use_default_callbacks=False)
        held.subscription = self._node.create_subscription(
            message_class(kind), topic, deliver, qos, event_callbacks=events, raw=raw
        )

    def drop(self, topic: str) -> None:
        if topic in self._held:
            self._node.destroy_subscription(self._held.pop(topic).subscription)

    def keep(self, topics: Collection[str]) -> None:
        """Drops all others."""
        for topic in self._held.keys() - topics:
            self.drop(topic)

    def _matching(self, topic: str, kind: str, depth: int) -> QoSProfile:
        """A subscriber gets nothing from a publisher that offers less than it asks for."""
        offers = [info.qos_profile for info in self._node.get_publishers_info_by_topic(topic)]
        reliable = all(offer.reliability == ReliabilityPolicy.RELIABLE for offer in offers)
        latched = [offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers]
        qos = qos_of(topic, depth, reliable, latched=kind == CAMERA_INFO and all(latched))
        if offers and not any(latched):
            qos.durability = DurabilityPolicy.VOLATILE
        return qos

    def _count(self, topic: str, held: _Held, number: int) -> None:
        # Two publishers' numbers go up and down in turn, and tell nothing.
        if self._on_loss and held.ascending and number > held.number + 1:
            self._on_loss(topic, number - held.number - 1)
        held.ascending, held.number = number > held.number, number
