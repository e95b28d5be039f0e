"""Listens to the merged list: its gaps, its ids, and whole rounds of the scene."""

from typing import Any

from rclpy.node import Node

from benchmarks.soak.loop import Loop
from reid_ros.cameras.message_fields import Message, stamp_ns
from reid_ros.fusion.moment import Moment
from reid_ros.messages.moment import moment_from_message
from reid_ros.ros.graph import message_class
from reid_ros.ros.interface import LIST

MAX_GAP_S = 1.0


class Watcher(Node):  # type: ignore[misc]
    def __init__(self, loop: Loop) -> None:
        super().__init__("soak", namespace="reid")
        self._loop = loop
        self.gaps_s: list[float] = []
        """Between two lists of one fusion process."""
        self.outages_s: list[float] = []
        """Between one process's last list and the next one's first."""
        self.reused_ids = 0
        self.round = 0
        self.last_round: list[Moment] = []
        """The lists of the one before, in the scene's time."""
        self.live_cameras = 0
        self._current: list[Moment] = []
        self._number = self._received_ns = 0
        self._highest_id = self._highest_id_before = 0
        self.create_subscription(message_class(LIST.kind), LIST.name, self._on_list, 1000)

    def _on_list(self, listed: Message, info: dict[str, Any]) -> None:
        # DDS notes the time of receipt, so a stall of this process is no gap.
        number, received_ns = info["publication_sequence_number"], info["received_timestamp"]
        if restarted := number <= self._number:
            self._highest_id_before = self._highest_id
        if self._number:
            gaps_s = self.outages_s if restarted else self.gaps_s
            gaps_s.append((received_ns - self._received_ns) / 1e9)
            if gaps_s[-1] > MAX_GAP_S and not restarted:
                self.get_logger().warning(f"No list for {gaps_s[-1]:.2f} s.")
        self._number, self._received_ns = number, received_ns

        ids = [vehicle.id for vehicle in listed.vehicles]
        self.reused_ids += sum(vehicle_id <= self._highest_id_before for vehicle_id in ids)
        self._highest_id = max([self._highest_id, *ids])
        self.live_cameras = len(listed.live_cameras)

        if (begun := self._loop.round_of(stamp_ns(listed.header.stamp))) > self.round:
            self.round, self.last_round, self._current = begun, self._current, []
        self._current.append(self._loop.in_scene_time(moment_from_message(listed)))
