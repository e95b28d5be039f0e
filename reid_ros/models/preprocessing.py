"""How pictures become a network's input, for training and inference alike."""

from collections.abc import Sequence
from typing import Any, Protocol, Self

import cv2
import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveInt

from reid_ros.core.arrays import Floats, Pixels
from reid_ros.core.boxes import corners


class Picture(Protocol):
    """Pixels, or a DevicePicture."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, part: Any, /) -> Self | Any: ...


class Preprocessing(BaseModel):
    """Pictures are resized to this size here, and normalized inside the network."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    width: PositiveInt
    height: PositiveInt
    mean: tuple[float, float, float] = (0.485, 0.456, 0.406)
    std: tuple[float, float, float] = (0.229, 0.224, 0.225)
    stride: PositiveInt | None = None
    """With it, a picture keeps its aspect: it gets this area, in sides that are multiples of it."""
    letterbox: int | None = Field(default=None, ge=0, le=255)
    """With it, a picture keeps its aspect within this size, and `padded` adds this grey."""

    def fitted(self, shape: tuple[int, ...]) -> Self:
        """The size for a picture of this height and width."""
        if self.letterbox is not None:
            scale = min(self.height / shape[0], self.width / shape[1])
            height, width = (max(round(side * scale), 1) for side in shape[:2])
            return self.model_copy(update={"width": width, "height": height, "letterbox": None})
        if self.stride is None:
            return self
        scale = (self.width * self.height / (shape[0] * shape[1])) ** 0.5 / self.stride
        height, width = (self.stride * max(round(side * scale), 1) for side in shape[:2])
        return self.model_copy(update={"width": width, "height": height, "stride": None})

    def batch(self, pictures: Sequence[Pixels]) -> Pixels:
        """Pictures of any size to one (N, height, width, 3) array, shaped as the first is."""
        size = self.fitted(pictures[0].shape) if len(pictures) else self
        batch = np.empty((len(pictures), size.height, size.width, 3), np.uint8)
        for picture, slot in zip(pictures, batch, strict=True):
            method = cv2.INTER_AREA if size.shrinks_strongly(picture.shape) else cv2.INTER_LINEAR
            cv2.resize(picture, (size.width, size.height), slot, interpolation=method)
        return batch

    def padded(self, batch: Pixels) -> tuple[Pixels, tuple[int, int]]:
        """The batch in the middle of its letterbox, and the x and y of its corner there."""
        if self.letterbox is None:
            return batch, (0, 0)
        count, height, width, _ = batch.shape
        left, top = (self.width - width) // 2, (self.height - height) // 2
        padded = np.full((count, self.height, self.width, 3), self.letterbox, np.uint8)
        padded[:, top : top + height, left : left + width] = batch
        return padded, (left, top)

    def blank(self) -> Pixels:
        return np.zeros((self.height, self.width, 3), np.uint8)

    def shrinks_strongly(self, shape: tuple[int, ...]) -> bool:
        """Averaging is slow, and only strong shrinking aliases without it."""
        return shape[1] > 2 * self.width or shape[0] > 2 * self.height


def cut_out[AnyPicture: Picture](picture: AnyPicture, boxes: Floats) -> list[AnyPicture]:
    """The part of `picture` under each box: a view, and never empty."""
    height, width = picture.shape[:2]
    edges = corners(boxes).round().astype(int).clip(0, (width - 1, height - 1, width, height))
    return [
        picture[top : max(bottom, top + 1), left : max(right, left + 1)]
        for left, top, right, bottom in edges.tolist()
    ]
