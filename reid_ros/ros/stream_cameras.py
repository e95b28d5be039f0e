"""The cameras whose `url` the perception node reads itself."""

import re
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any

from rclpy.node import Node

from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.cameras.decoding import DecodedImage
from reid_ros.cameras.message_fields import Message
from reid_ros.cameras.stream import Stream
from reid_ros.cameras.topics import COMPRESSED_IMAGE, matches
from reid_ros.core.arrays import Pixels
from reid_ros.errors import InputError
from reid_ros.ros.builder import header_message, jpeg_message
from reid_ros.ros.graph import message_class

# Pictures that wait for a stalled executor would only be dropped later.
_MOST_WAITING = 64


def topic_of(camera: str) -> str:
    """Where a driver would publish it."""
    return f"/{camera}/image_raw/compressed"


def stream_urls(file: CamerasFile, pattern: str) -> dict[str, str]:
    """By camera, of those that `pattern` would choose if a driver published them."""
    urls = {}
    for camera, entry in file.cameras.items():
        if entry.url and matches(topic_of(camera), pattern):
            if not re.fullmatch(r"(/[A-Za-z_]\w*)+", f"/{camera}", re.ASCII):
                raise InputError(
                    f"the cameras file: '{camera}' has a url, so its name must be a ROS name, "
                    "such as north_1."
                )
            urls[camera] = entry.url.get_secret_value()
    return urls


class StreamCameras:
    """`on_image` is called by the node's executor, with the camera, its topic and an image.

    Only if they are `shared` are the pictures published.
    """

    def __init__(
        self,
        node: Node,
        urls: dict[str, str],
        on_image: Callable[[str, str, Message], None],
        shared: bool,
    ) -> None:
        self.streams: dict[str, Stream] = {}
        self._node, self._urls, self._on_image = node, urls, on_image
        self._waiting = SimpleQueue[tuple[str, DecodedImage]]()
        self._wake = node.create_guard_condition(self._deliver)
        kind = message_class(COMPRESSED_IMAGE)
        self._publishers: dict[str, Any] = {
            camera: node.create_publisher(kind, topic_of(camera), 5) for camera in urls if shared
        }

    def start(self) -> None:
        for camera in self._urls.keys() - self.streams.keys():
            self.streams[camera] = Stream(self._urls[camera], partial(self._take, camera))

    def stop(self) -> None:
        while self.streams:
            self.streams.popitem()[1].close()

    def close(self) -> None:
        self.stop()
        self._node.destroy_guard_condition(self._wake)
        for publisher in self._publishers.values():
            self._node.destroy_publisher(publisher)

    def _take(self, camera: str, age_s: float, picture: Callable[[], Pixels]) -> None:
        if self._waiting.qsize() < _MOST_WAITING:
            header = header_message(self._node.now_ns() - round(age_s * 1e9), "")
            self._waiting.put((camera, DecodedImage(header, picture)))
            self._wake.trigger()

    def _deliver(self) -> None:
        for _ in range(self._waiting.qsize()):
            camera, image = self._waiting.get()
            if camera in self.streams:
                self._on_image(camera, topic_of(camera), image)
                publisher = self._publishers.get(camera)
                if publisher and publisher.get_subscription_count():
                    publisher.publish(jpeg_message(image.header, image.picture()))
