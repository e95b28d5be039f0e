"""Tells a crop from a photo, and finds the vehicles in a photo."""

from functools import cached_property

import numpy as np

from reid_ros.core.arrays import Floats, Pixels
from reid_ros.core.boxes import areas, clipped, nested_shares
from reid_ros.labels import MOTOR_VEHICLES
from reid_ros.models.bundle import Model
from reid_ros.models.runtime import Device
from reid_ros.perception.detector import Detector
from reid_ros.review.shots import fitted

# Smaller pictures are crops, which spares a data set's gallery the detector.
_PHOTO_SIDE_PX = 320
# A vehicle that fills this much of a picture makes it a crop.
_CROP_SHARE = 0.5
# A detector of street scenes sees only parts of a close vehicle, so it also looks from afar.
_FAR_ZOOM, _GREY = 3, 114
_FAR_SIDE_PX = 512
_CLOSE_SHARE, _PART_SHARE = 0.1, 0.8


class VehicleFinder:
    def __init__(self, model: Model, device: Device) -> None:
        self._model, self._device = model, device

    @cached_property
    def _detector(self) -> Detector:
        return Detector(self._model, self._device)

    def boxes(self, picture: Pixels) -> Floats | None:
        """The motor vehicles, the largest first. None if the picture is a crop."""
        if max(picture.shape[:2]) < _PHOTO_SIDE_PX:
            return None
        height, width = picture.shape[:2]
        near, far = self._vehicles(picture), clipped(self._from_afar(picture), width, height)
        close = far[areas(far) > _CLOSE_SHARE * width * height]
        boxes = np.vstack([close, near[(nested_shares(near, close) < _PART_SHARE).all(axis=1)]])
        boxes = boxes[np.argsort(-areas(boxes), kind="stable")]
        return None if areas(boxes).max(initial=0) >= _CROP_SHARE * width * height else boxes

    def _vehicles(self, picture: Pixels) -> Floats:
        found = self._detector.in_picture(picture, self._detector.even_score)
        return found.boxes[np.isin(found.labels, MOTOR_VEHICLES)]

    def _from_afar(self, picture: Pixels) -> Floats:
        small = fitted(picture, _FAR_SIDE_PX)
        height, width = small.shape[:2]
        top, left = (side * (_FAR_ZOOM - 1) // 2 for side in (height, width))
        canvas = np.pad(small, ((top, top), (left, left), (0, 0)), constant_values=_GREY)
        return np.asarray((self._vehicles(canvas) - (left, top, 0, 0)) * len(picture) / height)
