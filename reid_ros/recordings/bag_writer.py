"""Writes cameras and their poses to an MCAP bag, without ROS."""

import heapq
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any, Self

import cv2
import numpy as np
from rosbags.interfaces import (
    Connection,
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from reid_ros.arrays import Pixels
from reid_ros.cameras.lens import Lens
from reid_ros.cameras.pose import Pose

_IMAGE_DELAY_NS, _TRANSFORM_DELAY_NS = 20_000_000, 2_000_000
_JPEG_QUALITY = 88
_UNSET = QosTime(0, 0)
_LATCHED = Qos(
    QosHistory.KEEP_LAST,
    1,
    QosReliability.RELIABLE,
    QosDurability.TRANSIENT_LOCAL,
    _UNSET,
    _UNSET,
    QosLiveliness.AUTOMATIC,
    _UNSET,
    avoid_ros_namespace_conventions=False,
)


class BagWriter:
    """Takes messages in the order of their stamps, and records each as received a little later."""

    def __init__(self, path: Path) -> None:
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
        self._store = get_typestore(Stores.ROS2_JAZZY)
        self._connections: dict[str, Connection] = {}
        self._in_flight: list[tuple[int, int, str, bytes]] = []
        self._order = count()

    def __enter__(self) -> Self:
        self._writer.open()
        return self

    def __exit__(self, *_: object) -> None:
        self._deliver(until_ns=np.inf)
        self._writer.close()

    @staticmethod
    def optical_frame(camera: str) -> str:
        return f"{camera}_optical"

    def write_image(self, camera: str, stamp_ns: int, picture: Pixels, lens: Lens) -> None:
        """The picture as a JPEG, and its CameraInfo."""
        header = self._header(stamp_ns, self.optical_frame(camera))
        info = self._new(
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
            roi=self._new("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False),
        )
        _, jpeg = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))
        image = self._new("sensor_msgs/CompressedImage", header, "jpeg", jpeg)
        self._send(f"/{camera}/camera_info", info, stamp_ns, _IMAGE_DELAY_NS)
        self._send(f"/{camera}/image_raw/compressed", image, stamp_ns, _IMAGE_DELAY_NS)

    def write_transforms(
        self, stamp_ns: int, links: Sequence[tuple[str, str, Pose]], static: bool = False
    ) -> None:
        """Each link is a parent frame, a child frame, and the child's pose in the parent."""
        transforms = [
            self._new(
                "geometry_msgs/TransformStamped",
                self._header(stamp_ns, parent),
                child,
                self._new(
                    "geometry_msgs/Transform",
                    self._new("geometry_msgs/Vector3", *pose.translation),
                    self._new("geometry_msgs/Quaternion", *pose.quaternion),
                ),
            )
            for parent, child, pose in links
        ]
        message = self._new("tf2_msgs/TFMessage", transforms)
        self._send("/tf_static" if static else "/tf", message, stamp_ns, _TRANSFORM_DELAY_NS)

    def _new(self, kind: str, *values: Any, **fields: Any) -> Any:
        return self._store.types[kind.replace("/", "/msg/")](*values, **fields)

    def _header(self, stamp_ns: int, frame: str) -> Any:
        stamp = self._new("builtin_interfaces/Time", *divmod(stamp_ns, 10**9))
        return self._new("std_msgs/Header", stamp, frame)

    def _send(self, topic: str, message: Any, stamp_ns: int, delay_ns: int) -> None:
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(
                topic,
                message.__msgtype__,
                typestore=self._store,
                offered_qos_profiles=[_LATCHED] if topic == "/tf_static" else [],
            )
        data = bytes(self._store.serialize_cdr(message, message.__msgtype__))
        heapq.heappush(self._in_flight, (stamp_ns + delay_ns, next(self._order), topic, data))
        self._deliver(until_ns=stamp_ns)

    def _deliver(self, until_ns: float) -> None:
        while self._in_flight and self._in_flight[0][0] <= until_ns:
            received_ns, _, topic, data = heapq.heappop(self._in_flight)
            self._writer.write(self._connections[topic], received_ns, data)
