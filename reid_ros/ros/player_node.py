"""The player node: publishes a bag's messages, and its time on /clock."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import rclpy
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rosgraph_msgs.msg import Clock

from reid_ros.cameras.message_fields import Message
from reid_ros.cameras.routing import route
from reid_ros.cameras.topics import REPORTS
from reid_ros.errors import InputError
from reid_ros.progress import progress_bar
from reid_ros.recordings.bag import Bag
from reid_ros.ros.builder import time_message
from reid_ros.ros.graph import is_installed, message_class, qos_of
from reid_ros.ros.interface import LIST, NO_IMAGE, REPORT
from reid_ros.ros.parameters import ConfiguredNode
from reid_ros.ros.spin import spin
from reid_ros.ros.transport import send_large_messages

_TICK_NS = 40_000_000
_REPEAT_S = 0.08
# Long enough for fusion's deadline to close the last moment.
_RUN_OUT_NS = 400_000_000
_SETTLE_S = 1.0
# A corrupt image gets no report.
_REPORT_WITHIN_S = 30.0


class PlayerNode(ConfiguredNode):
    """`listeners` are the nodes to wait for. If `paced`, each image waits for the last's report."""

    def __init__(self, **options: Any) -> None:
        defaults = {"bag": "", "topics": "*", "detect": True, "rate": 1.0, "loop": False}
        super().__init__("player", defaults | {"paced": False, "listeners": ""} | options)
        self._bag = bag = Bag(Path(self.options["bag"]), topics=self.options["topics"])
        pattern, detect = self.options["topics"], self.options["detect"]
        self._routes = route(bag.types, pattern, detect, bag.report_topics, installed=is_installed)
        self._listeners = set(self.options["listeners"].split(",")) - {""}
        self._events = SingleThreadedExecutor()
        self._events.add_node(self)
        self._time = self.create_publisher(Clock, "/clock", 10)
        self._outputs: dict[str, Any] = {}
        for topic, kind in bag.types.items():
            if not is_installed(kind):
                self.get_logger().warning(f"Skipping {topic}: {kind} is not installed.")
            elif topic != "/clock" and not self._made_anew(topic, kind):
                qos = qos_of(topic, 10)
                self._outputs[topic] = self.create_publisher(message_class(kind), topic, qos)
        self._report_topics = {topic: REPORT.of(name) for name, topic in self._cameras().items()}
        self._answered = False
        for topic in self._report_topics.values():
            self.create_subscription(message_class(REPORTS), topic, self._on_answer, 10)
        self.create_subscription(message_class(NO_IMAGE.kind), NO_IMAGE.name, self._on_answer, 10)
        self._now_ns = next((arrival_ns for _, arrival_ns, _ in bag.serialized()), 0)
        self._due_s = self._told_s = 0.0

    def play(self) -> None:
        self._wait_for_listeners()
        start_ns, loop = self._now_ns, self.options["loop"]
        with progress_bar("Playing", None if loop else self._bag.message_count) as advance:
            while True:
                self._now_ns, self._due_s = start_ns - 1, time.monotonic()
                for topic, arrival_ns, raw in self._bag.serialized():
                    if topic in self._outputs:
                        self._publish(topic, arrival_ns, raw)
                    advance()
                self._pass_time(self._now_ns + _RUN_OUT_NS)
                if not loop:
                    break
        self._wait(_SETTLE_S)

    def _cameras(self) -> dict[str, str]:
        """The topics that this launch's perception node will take."""
        if "perception" not in self._listeners:
            return {}
        if not self._routes.cameras:
            causes = "".join(f" {trouble}" for trouble in self._routes.skipped)
            raise InputError(
                f"{self._bag.name} has nothing for perception: no images, or detect is false, and "
                f"no vision_msgs boxes.{causes}"
            )
        return self._routes.perceived

    def _made_anew(self, topic: str, kind: str) -> bool:
        """Whether a node of this launch publishes what the bag recorded from an earlier one."""
        if kind == REPORTS:
            return "perception" in self._listeners and topic not in self._routes.reports.values()
        return kind == LIST.kind and "fusion" in self._listeners

    def _wait_for_listeners(self) -> None:
        prefix = self.get_namespace().rstrip("/") + "/"
        reports = [topic for topic in self._outputs if self._bag.types[topic] == REPORTS]
        reports = [topic for topic in reports if topic.startswith(prefix)]
        awaited = [(topic, "perception") for topic in self._report_topics]
        awaited += [(topic, "fusion") for topic in (*reports, *self._report_topics.values())]
        awaited.append((LIST.name, "recorder"))

        def subscribes(topic: str, node: str) -> bool:
            subscribers = self.get_subscriptions_info_by_topic(topic)
            return any(subscriber.node_name.startswith(node) for subscriber in subscribers)

        self._wait(
            float("inf"),
            lambda: (
                all(subscribes(topic, node) for topic, node in awaited if node in self._listeners)
                and ("fusion" not in self._listeners or bool(self.count_publishers(LIST.name)))
            ),
        )
        self._wait(_SETTLE_S)

    def _publish(self, topic: str, arrival_ns: int, raw: bytes) -> None:
        self._pass_time(arrival_ns)
        self._answered = False
        self._outputs[topic].publish(raw)
        if self.options["paced"] and topic in self._report_topics:
            self._wait(_REPORT_WITHIN_S, lambda: self._answered)

    def _pass_time(self, until_ns: int) -> None:
        while self._now_ns < until_ns:
            step_ns = min(until_ns - self._now_ns, _TICK_NS)
            # Time that was lost to waiting is not made up in a burst.
            self._due_s = max(self._due_s, time.monotonic() - _SETTLE_S)
            self._due_s += step_ns / 1e9 / self.options["rate"]
            self._wait(self._due_s - time.monotonic())
            self._now_ns += step_ns
            self._tell_time()

    def _tell_time(self) -> None:
        self._told_s = time.monotonic()
        self._time.publish(Clock(clock=time_message(self._now_ns)))

    def _wait(self, seconds: float, done: Callable[[], bool] = lambda: False) -> None:
        end_s = time.monotonic() + seconds
        while rclpy.ok() and not done() and (left_s := end_s - time.monotonic()) > 0:
            self._events.spin_once(min(left_s, _REPEAT_S))
            # A time that is repeated tells the nodes that it stands, and not that we have died.
            if time.monotonic() - self._told_s >= _REPEAT_S:
                self._tell_time()
        if not rclpy.ok():
            raise ExternalShutdownException

    def _on_answer(self, _: Message) -> None:
        self._answered = True


if __name__ == "__main__":
    send_large_messages()
    spin(PlayerNode, PlayerNode.play)
