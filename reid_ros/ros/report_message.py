"""CameraReport to rclpy's VehicleDetectionArray, and back."""

from reid_ros.cameras.message_fields import Message
from reid_ros.messages.report import BadReportError, report_from_message, report_message
from reid_ros.report import CameraReport
from reid_ros.ros.fields import RCLPY

__all__ = ["BadReportError", "report_from_message", "report_to_message"]


def report_to_message(report: CameraReport, frame: str) -> Message:
    return report_message(RCLPY, report, frame)
