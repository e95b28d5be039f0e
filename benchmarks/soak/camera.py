"""Stands for a camera's driver: loops its images of a bag, in a process that can be killed."""

import sys
import time
from itertools import count
from pathlib import Path

import rclpy
from rclpy.node import Node

from benchmarks.soak.loop import Loop
from reid_ros.cameras.message_fields import stamp_ns
from reid_ros.cameras.topics import COMPRESSED_IMAGE
from reid_ros.recordings.bag import Bag
from reid_ros.ros.builder import RCLPY, header_message
from reid_ros.ros.graph import message_class
from reid_ros.ros.spin import spin

# An image that is later than this has been missed.
_LATE_NS = 200_000_000


def drive(node: Node, path: Path, camera: str) -> None:
    bag, loop = Bag(path), Loop(path)
    topic, kind = bag.cameras[camera], message_class(COMPRESSED_IMAGE)
    publisher = node.create_publisher(kind, topic, 5)
    images = [image for _, _, image in bag.messages([topic])]
    for number in count(loop.round_of(time.time_ns())):
        for image in images:
            due_ns = loop.wall_ns(stamp_ns(image.header.stamp), number)
            if (early_ns := due_ns - time.time_ns()) > -_LATE_NS:
                time.sleep(max(early_ns, 0) / 1e9)
                if not rclpy.ok():
                    return
                header, data = header_message(due_ns, camera), RCLPY.sequence(image.data)
                publisher.publish(kind(header=header, format=image.format, data=data))


if __name__ == "__main__":
    spin(lambda: Node("camera"), lambda node: drive(node, Path(sys.argv[1]), sys.argv[2]))
