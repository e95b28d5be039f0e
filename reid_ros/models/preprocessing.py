"""How pictures become a network's input, for training and inference alike."""

from collections.abc import Sequence
from typing import Any, Protocol, Self, TypeVar

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, PositiveInt

from reid_ros.arrays import Floats, Pixels
from reid_ros.boxes import corners


class Picture(Protocol):
    """Pixels, or a DevicePicture."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, part: Any, /) -> Self | Any: ...


AnyPicture = TypeVar("AnyPicture", bound=Picture)


class Preprocessing(BaseModel):
    """Pictures are stretched to this size here, and normalized inside the network."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    width: PositiveInt
    height: PositiveInt
    mean: tuple[float, float, float] = (0.485, 0.456, 0.406)
    std: tuple[float, float, float] = (0.229, 0.224, 0.225)

    def batch(self, pictures: Sequence[Pixels]) -> Pixels:
        """Pictures of any size to one (N, height, width, 3) array."""
        batch = np.empty((len(pictures), self.height, self.width, 3), np.uint8)
        for picture, slot in zip(pictures, batch, strict=True):
            method = cv2.INTER_AREA if self.shrinks_strongly(picture.shape) else cv2.INTER_LINEAR
            cv2.resize(picture, (self.width, self.height), slot, interpolation=method)
        return batch

    def shrinks_strongly(self, shape: tuple[int, ...]) -> bool:
        """Averaging is slow, and only strong shrinking aliases without it."""
        return shape[1] > 2 * self.width or shape[0] > 2 * self.height


def cut_out(picture: AnyPicture, boxes: Floats) -> list[AnyPicture]:
    """The part of `picture` under each box: a view, and never empty."""
    height, width = picture.shape[:2]
    edges = corners(boxes).round().astype(int).clip(0, (width - 1, height - 1, width, height))
    return [
        picture[top : max(bottom, top + 1), left : max(right, left + 1)]
        for left, top, right, bottom in edges.tolist()
    ]
