"""Writes cameras and their poses to a bag, as a site would record them."""

import heapq
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Self

import cv2
import numpy as np

from reid_ros.cameras.lens import Lens
from reid_ros.cameras.message_fields import Message
from reid_ros.cameras.pose import Pose
from reid_ros.core.arrays import Pixels
from reid_ros.recordings.bag_types import ROSBAGS
from reid_ros.recordings.mcap_writer import McapWriter

_IMAGE_DELAY_NS, _TRANSFORM_DELAY_NS = 20_000_000, 2_000_000
_JPEG_QUALITY = 88


class BagWriter:
    """Takes messages in the order of their stamps, and records each as received a little later."""

    def __init__(self, path: Path) -> None:
        self._writer = McapWriter(path)
        self._in_flight: list[tuple[int, int, str, Message]] = []
        self._order = count()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._deliver(until_ns=np.inf)
        self._writer.close()

    @staticmethod
    def optical_frame(camera: str) -> str:
        return f"{camera}_optical"

    def write_image(self, camera: str, stamp_ns: int, picture: Pixels, lens: Lens) -> None:
        """The picture as a JPEG, and its CameraInfo."""
        header = ROSBAGS.header(stamp_ns, self.optical_frame(camera))
        whole = {"x_offset": 0, "y_offset": 0, "height": 0, "width": 0, "do_rectify": False}
        info = ROSBAGS.new(
            "sensor_msgs/CameraInfo",
            header=header,
            height=picture.shape[0],
            width=picture.shape[1],
            distortion_model=lens.model,
            d=np.array(lens.d or [0.0] * 5),
            k=lens.k.ravel(),
            r=np.eye(3).ravel(),
            p=np.column_stack([lens.k, np.zeros(3)]).ravel(),
            binning_x=0,
            binning_y=0,
            roi=ROSBAGS.new("sensor_msgs/RegionOfInterest", **whole),
        )
        _, jpeg = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))
        image = ROSBAGS.new("sensor_msgs/CompressedImage", header=header, format="jpeg", data=jpeg)
        self._send(f"/{camera}/camera_info", info, stamp_ns, _IMAGE_DELAY_NS)
        self._send(f"/{camera}/image_raw/compressed", image, stamp_ns, _IMAGE_DELAY_NS)

    def write_transforms(
        self, stamp_ns: int, links: Sequence[tuple[str, str, Pose]], static: bool = False
    ) -> None:
        """Each link is a parent frame, a child frame, and the child's pose in the parent."""
        transforms = [
            ROSBAGS.new(
                "geometry_msgs/TransformStamped",
                header=ROSBAGS.header(stamp_ns, parent),
                child_frame_id=child,
                transform=ROSBAGS.new(
                    "geometry_msgs/Transform",
                    translation=ROSBAGS.vector(pose.translation),
                    rotation=ROSBAGS.quaternion(pose.quaternion),
                ),
            )
            for parent, child, pose in links
        ]
        message = ROSBAGS.new("tf2_msgs/TFMessage", transforms=transforms)
        self._send("/tf_static" if static else "/tf", message, stamp_ns, _TRANSFORM_DELAY_NS)

    def _send(self, topic: str, message: Message, stamp_ns: int, delay_ns: int) -> None:
        heapq.heappush(self._in_flight, (stamp_ns + delay_ns, next(self._order), topic, message))
        self._deliver(until_ns=stamp_ns)

    def _deliver(self, until_ns: float) -> None:
        while self._in_flight and self._in_flight[0][0] <= until_ns:
            received_ns, _, topic, message = heapq.heappop(self._in_flight)
            self._writer.write(topic, received_ns, message)
