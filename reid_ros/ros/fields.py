"""The small messages that both of ours are made of.

rclpy corrupts a number of the wrong type silently, so all of them pass through Python's own.
"""

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion
from std_msgs.msg import Header

from reid_ros.msg import Box


def time_message(stamp_ns: int) -> Time:
    sec, nanosec = divmod(int(stamp_ns), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def header_message(stamp_ns: int, frame: str) -> Header:
    return Header(stamp=time_message(stamp_ns), frame_id=frame)


def box_message(box: list[float]) -> Box:
    x, y, width, height = map(float, box)
    return Box(x=x, y=y, width=width, height=height)


def box_of(message: Box) -> tuple[float, float, float, float]:
    return message.x, message.y, message.width, message.height


def pose_message(xyz: list[float], xyzw: list[float]) -> Pose:
    return Pose(
        position=Point(**dict(zip("xyz", map(float, xyz), strict=True))),
        orientation=Quaternion(**dict(zip("xyzw", map(float, xyzw), strict=True))),
    )
