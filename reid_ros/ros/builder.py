"""Builds rclpy's messages."""

import os
from array import array
from functools import cache
from importlib import import_module
from typing import Any

import cv2

from reid_ros.cameras.message_fields import Message, stamp_ns
from reid_ros.core.arrays import Pixels
from reid_ros.core.report import CameraReport
from reid_ros.fusion.moment import Moment
from reid_ros.messages.fields import Builder
from reid_ros.messages.moment import moment_message
from reid_ros.messages.report import report_message

_CHECK_FIELDS = os.environ.get("ROS_PYTHON_CHECK_FIELDS") == "1"
_JPEG_QUALITY = 85


@cache
def _class_of(kind: str) -> Any:
    package, _, name = kind.partition("/")
    return getattr(import_module(f"{package}.msg"), name)


def _new(kind: str, **fields: Any) -> Message:
    # The generated constructor builds a default for every field, even for those that it is given,
    # which is most of the time that a nested message takes.
    message = object.__new__(_class_of(kind))
    message._check_fields = _CHECK_FIELDS
    for name, value in fields.items():
        setattr(message, name, value)
    return message


RCLPY = Builder(_new, lambda values: array(values.dtype.char, values.tobytes()))
time_message, header_message = RCLPY.time, RCLPY.header


def report_to_message(report: CameraReport, frame: str) -> Message:
    return report_message(RCLPY, report, frame)


def moment_to_message(moment: Moment, frame: str) -> Message:
    return moment_message(RCLPY, moment, frame)


def jpeg_message(header: Message, picture: Pixels) -> Message:
    """`header` may be any object with a stamp and a frame_id."""
    _, data = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])
    own = header_message(stamp_ns(header.stamp), header.frame_id)
    return _new("sensor_msgs/CompressedImage", header=own, format="jpeg", data=RCLPY.sequence(data))
