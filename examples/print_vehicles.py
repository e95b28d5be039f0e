"""Subscribes to the merged list, and prints each vehicle. Run it beside `reid launch`."""

import math
from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException

from reid_ros.labels import LABELS
from reid_ros.msg import MergedVehicleArray


def on_list(message: MergedVehicleArray) -> None:
    if not message.live_cameras:
        print("No camera is live, so the road may not be empty.", flush=True)
    for vehicle in message.vehicles:
        line = f"{LABELS[vehicle.label.value]} {vehicle.id}"
        if vehicle.has_position:
            place, velocity = vehicle.pose.pose.position, vehicle.twist.twist.linear
            speed_kmh = 3.6 * math.hypot(velocity.x, velocity.y)
            line += f" at ({place.x:.1f}, {place.y:.1f}), {speed_kmh:.0f} km/h"
        cameras = ", ".join(observation.camera for observation in vehicle.observations)
        print(f"{line}, seen by {cameras or 'none just now'}", flush=True)


if __name__ == "__main__":
    rclpy.init()
    node = rclpy.create_node("print_vehicles")
    node.create_subscription(MergedVehicleArray, "/reid/vehicles", on_list, 10)
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)
