"""The player node: publishes a bag's messages, and its time on /clock."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import rclpy
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rosgraph_msgs.msg import Clock

from reid_ros.cameras.message_fields import Message
from reid_ros.progress import progress_bar
from reid_ros.recordings.bag import Bag
from reid_ros.ros.fields import time_message
from reid_ros.ros.graph import REPORTS, message_class, qos_of
from reid_ros.ros.parameters import ConfiguredNode
from reid_ros.ros.spin import spin

_TICK_NS = 20_000_000
# Long enough for fusion's deadline to close the last moment.
_RUN_OUT_NS = 400_000_000
_SETTLE_S = 1.0
# A corrupt image gets no report.
_REPORT_WITHIN_S = 30.0


class PlayerNode(ConfiguredNode):
    """`listeners` are the nodes to wait for. If `paced`, each image waits for the last's report."""

    def __init__(self, **options: Any) -> None:
        defaults = {"bag": "", "topics": "*", "rate": 1.0, "loop": False}
        super().__init__("player", defaults | {"paced": False, "listeners": ""} | options)
        self._bag = Bag(Path(self.options["bag"]), topics=self.options["topics"])
        self._listeners = set(self.options["listeners"].split(",")) - {""}
        self._events = SingleThreadedExecutor()
        self._events.add_node(self)
        self._time = self.create_publisher(Clock, "/clock", 10)
        self._outputs: dict[str, Any] = {}
        for topic, kind in self._bag.types.items():
            if topic != "/clock" and not self._made_anew(kind):
                try:
                    publisher = self.create_publisher(message_class(kind), topic, qos_of(topic, 10))
                    self._outputs[topic] = publisher
                except (ImportError, AttributeError):
                    self.get_logger().warning(f"Skipping {topic}: {kind} is not installed.")
        cameras = self._bag.cameras if "perception" in self._listeners else {}
        self._report_topics = {topic: f"{name}/detections" for name, topic in cameras.items()}
        self._answered = False
        for topic in self._report_topics.values():
            self.create_subscription(message_class(REPORTS), topic, self._on_report, 10)
        self._now_ns, self._due_s = 0, 0.0

    def play(self) -> None:
        self._wait_for_listeners()
        loop = self.options["loop"]
        with progress_bar("Playing", None if loop else self._bag.message_count) as advance:
            while loop or not self._now_ns:
                self._now_ns = 0
                for topic, arrival_ns, raw in self._bag.serialized():
                    if topic in self._outputs:
                        self._publish(topic, arrival_ns, raw)
                    advance()
                self._pass_time(self._now_ns + _RUN_OUT_NS)
        self._wait(_SETTLE_S)

    def _made_anew(self, kind: str) -> bool:
        """Whether a node of this launch publishes what the bag recorded from an earlier one."""
        maker = "perception" if kind == REPORTS else "fusion"
        return kind.startswith("reid_ros/") and maker in self._listeners

    def _wait_for_listeners(self) -> None:
        def ready() -> bool:
            fusing = "fusion" in self._listeners
            return (
                all(self._outputs[topic].get_subscription_count() for topic in self._report_topics)
                and all(self.count_subscribers(t) > fusing for t in self._report_topics.values())
                and (not fusing or bool(self.count_publishers("vehicles")))
                and ("recorder" not in self._listeners or bool(self.count_subscribers("vehicles")))
            )

        self._wait(float("inf"), ready)
        self._wait(_SETTLE_S)

    def _publish(self, topic: str, arrival_ns: int, raw: bytes) -> None:
        self._pass_time(arrival_ns)
        self._answered = False
        self._outputs[topic].publish(raw)
        if self.options["paced"] and topic in self._report_topics:
            self._wait(_REPORT_WITHIN_S, lambda: self._answered)

    def _pass_time(self, until_ns: int) -> None:
        if not self._now_ns:
            self._now_ns, self._due_s = until_ns - 1, time.monotonic()
        while self._now_ns < until_ns:
            step_ns = min(until_ns - self._now_ns, _TICK_NS)
            # Time that was lost to waiting is not made up in a burst.
            self._due_s = max(self._due_s, time.monotonic() - _SETTLE_S)
            self._due_s += step_ns / 1e9 / self.options["rate"]
            self._wait(self._due_s - time.monotonic())
            self._now_ns += step_ns
            self._time.publish(Clock(clock=time_message(self._now_ns)))

    def _wait(self, seconds: float, done: Callable[[], bool] = lambda: False) -> None:
        end_s = time.monotonic() + seconds
        while rclpy.ok() and not done() and (left_s := end_s - time.monotonic()) > 0:
            self._events.spin_once(min(left_s, 0.1))
        if not rclpy.ok():
            raise ExternalShutdownException

    def _on_report(self, _: Message) -> None:
        self._answered = True


if __name__ == "__main__":
    spin(PlayerNode, PlayerNode.play)
