"""Moment to rclpy's MergedVehicleArray, and back."""

from reid_ros.cameras.message_fields import Message
from reid_ros.fusion.moment import Moment
from reid_ros.messages.moment import moment_from_message, moment_message
from reid_ros.ros.fields import RCLPY

__all__ = ["moment_from_message", "moment_to_message"]


def moment_to_message(moment: Moment, frame: str) -> Message:
    return moment_message(RCLPY, moment, frame)
