"""Listens to /diagnostics for a moment, for `reid status`."""

import time

import rclpy
from rclpy.node import Node

from reid_ros.cameras.message_fields import Message
from reid_ros.ros.diagnostics import status_of
from reid_ros.ros.graph import message_class
from reid_ros.ros.interface import DIAGNOSTICS
from reid_ros.ros.status import Status

# Each node speaks once a second, and discovery may take a moment longer for some.
_AFTER_FIRST_S = 1.5


def heard_statuses(wait_s: float) -> dict[str, list[Status]]:
    """By node, its own first. Gives up if none of ours has spoken within `wait_s`."""
    heard: dict[str, list[Status]] = {}

    def hear(message: Message) -> None:
        # Other packages publish there too.
        if message.status and message.status[0].name == f"{message.status[0].hardware_id}: node":
            heard[message.status[0].hardware_id] = list(map(status_of, message.status))

    rclpy.init()
    try:
        node = Node("reid_status", start_parameter_services=False, enable_rosout=False)
        node.create_subscription(message_class(DIAGNOSTICS.kind), DIAGNOSTICS.name, hear, 100)
        end_s = time.monotonic() + wait_s
        while not heard and time.monotonic() < end_s:
            rclpy.spin_once(node, timeout_sec=0.1)
        end_s = time.monotonic() + _AFTER_FIRST_S
        while heard and time.monotonic() < end_s:
            rclpy.spin_once(node, timeout_sec=0.1)
        node.destroy_node()
    finally:
        rclpy.try_shutdown()
    return dict(sorted(heard.items()))
