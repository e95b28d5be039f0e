"""Frames as the networks see them: decoded no larger than needed, and unrolled if need be."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np

from reid_ros.cameras.decoding import CorruptImageError, decode_reduced, encoded_size, is_jpeg
from reid_ros.cameras.frame import Frame
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Floats, Pixels
from reid_ros.core.report import Detections
from reid_ros.models.preprocessing import Picture, Preprocessing, cut_out
from reid_ros.models.runtime import Device
from reid_ros.perception.boxed_frame import BoxedFrame
from reid_ros.perception.panorama import Panorama, looks_down


@dataclass(frozen=True)
class View:
    frame: Frame
    geometry: CameraGeometry
    picture: Picture
    size: tuple[int, int]
    """The width and height that boxes are measured in. The picture may be a reduced one."""
    panorama: Panorama | None = None

    def crops(self, boxes: Floats) -> list[Picture]:
        scale = np.divide(self.picture.shape[1::-1], self.size)
        return cut_out(self.picture, boxes * np.tile(scale, 2))

    @cached_property
    def sharp_picture(self) -> Picture:
        return self.picture if self.picture.shape[1::-1] == self.size else self.frame.picture()

    def in_image(self, seen: Detections) -> tuple[Detections, Floats]:
        """The detections in the camera's own image, and their boxes in the view."""
        return self.panorama.rolled_up(seen) if self.panorama else (seen, seen.boxes)


class Viewer:
    """`needed` is the detector's size. With a `device`, pictures are torch's, and stay there."""

    def __init__(self, needed: Preprocessing, device: Device | None = None) -> None:
        self.corrupt: Counter[str] = Counter()
        self.faults: dict[str, str] = {}
        """Why each camera's last corrupt image couldn't be read."""
        self._needed, self._device = needed, device
        self._panoramas: dict[str, Panorama] = {}

    def views(self, frames: Sequence[Frame]) -> list[View]:
        """A corrupt frame is counted and left out."""
        if self._device is None:
            return [view for frame in frames if (view := self._decoded(frame))]
        from reid_ros.models.device_pictures import on_device

        def moved(views: list[View]) -> list[View]:
            images = cast(list[bytes | Pixels], [view.picture for view in views])
            pictures = on_device(images, str(self._device))
            return [replace(v, picture=p) for v, p in zip(views, pictures, strict=True)]

        views = [view for frame in frames if (view := _undecoded(frame) or self._decoded(frame))]
        try:
            return moved(views)
        except RuntimeError:
            # One JPEG spoils its batch. OpenCV reads more kinds, and tells which one is corrupt.
            return moved([again for view in views if (again := self._decoded(view.frame))])

    def _decoded(self, frame: Frame) -> View | None:
        try:
            # A fisheye is unrolled from all its pixels, and a device takes pictures whole.
            whole = self._device or looks_down(frame.geometry)
            if not whole and frame.encoded and is_jpeg(content := frame.encoded()):
                needed = self._needed.fitted(encoded_size(content)[::-1])
                picture, size = decode_reduced(content, (needed.width, needed.height))
            else:
                picture = frame.picture()
                size = picture.shape[1], picture.shape[0]
        except CorruptImageError as error:
            self.corrupt[frame.camera] += 1
            self.faults[frame.camera] = str(error)
            return None
        geometry = frame.geometry.resized(*size)
        if isinstance(frame, BoxedFrame) or not looks_down(geometry):
            return View(frame, geometry, picture, size)
        panorama, size = (
            self._panoramas.get(frame.camera),
            (self._needed.width, self._needed.height),
        )
        if panorama is None or not panorama.suits(geometry):
            panorama = self._panoramas[frame.camera] = Panorama(geometry, *size)
        return View(frame, geometry, panorama.unrolled(picture), size, panorama)


def _undecoded(frame: Frame) -> View | None:
    """A view that holds its JPEG in place of its picture, if a device can take it from there."""
    if not frame.encoded or looks_down(frame.geometry) or not is_jpeg(content := frame.encoded()):
        return None
    try:
        size = encoded_size(content)
    except CorruptImageError:
        return None
    return View(frame, frame.geometry.resized(*size), cast(Picture, content), size)
