"""Listens to /diagnostics for a moment, for `reid status`."""

import time

import rclpy
from rclpy.node import Node

from reid_ros.cameras.message_fields import Message
from reid_ros.ros.diagnostics import status_of
from reid_ros.ros.graph import message_class
from reid_ros.ros.interface import DIAGNOSTICS
from reid_ros.ros.status import Status

# Fast DDS announces a node every 3 s, and each node speaks once a second.
_DISCOVERY_S, _SPEAKING_S = 3.0, 1.5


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
        start_s = time.monotonic()
        while not heard and time.monotonic() < start_s + wait_s:
            rclpy.spin_once(node, timeout_sec=0.1)
        end_s = max(time.monotonic(), start_s + _DISCOVERY_S) + _SPEAKING_S
        while heard and time.monotonic() < end_s:
            rclpy.spin_once(node, timeout_sec=0.1)
        node.destroy_node()
    finally:
        rclpy.try_shutdown()
    return dict(sorted(heard.items()))
