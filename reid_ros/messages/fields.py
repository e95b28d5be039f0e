"""The small messages that both of ours are made of.

rclpy corrupts a number of the wrong type silently, so all of them pass through Python's own.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from reid_ros.cameras.message_fields import Message


@dataclass(frozen=True)
class Builder:
    """Makes the messages of one library."""

    new: Callable[..., Message]
    """From a type such as `std_msgs/Header`, and every one of its fields by name."""
    sequence: Callable[[NDArray[Any]], Any]
    """What the library holds numbers of no fixed count in."""

    def time(self, stamp_ns: int) -> Message:
        sec, nanosec = divmod(int(stamp_ns), 10**9)
        return self.new("builtin_interfaces/Time", sec=sec, nanosec=nanosec)

    def header(self, stamp_ns: int, frame: str) -> Message:
        return self.new("std_msgs/Header", stamp=self.time(stamp_ns), frame_id=frame)

    def box(self, box: Iterable[float]) -> Message:
        x, y, width, height = map(float, box)
        return self.new("reid_ros/Box", x=x, y=y, width=width, height=height)

    def label(self, label: int) -> Message:
        return self.new("reid_ros/Label", value=label)

    def vector(self, xyz: Iterable[float], kind: str = "geometry_msgs/Vector3") -> Message:
        x, y, z = map(float, xyz)
        return self.new(kind, x=x, y=y, z=z)

    def quaternion(self, xyzw: Iterable[float]) -> Message:
        x, y, z, w = map(float, xyzw)
        return self.new("geometry_msgs/Quaternion", x=x, y=y, z=z, w=w)

    def pose(self, xyz: Iterable[float], xyzw: Iterable[float]) -> Message:
        position = self.vector(xyz, "geometry_msgs/Point")
        return self.new("geometry_msgs/Pose", position=position, orientation=self.quaternion(xyzw))


def box_of(message: Message) -> tuple[float, float, float, float]:
    return message.x, message.y, message.width, message.height
