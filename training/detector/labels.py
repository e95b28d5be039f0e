"""The boxes that a detector learns from."""

from dataclasses import dataclass

import numpy as np

from reid_ros.core.arrays import Floats, Ints
from reid_ros.core.table import Table

ANY_VEHICLE = -1
"""The label of a vehicle whose kind isn't known."""


@dataclass
class Labels(Table):
    """One picture's. Whatever lies outside all its boxes is background."""

    boxes: Floats
    labels: Ints
    weights: Floats
    """How exact the box is, up to 1. 0 if it is doubtful, so that the loss ignores it."""

    @staticmethod
    def one(box: Floats, label: int, weight: float) -> "Labels":
        return Labels(box[None], np.array([label]), np.array([weight], float))

    @staticmethod
    def doubtful(boxes: Floats) -> "Labels":
        return Labels(boxes, np.full(len(boxes), ANY_VEHICLE), np.zeros(len(boxes)))

    @staticmethod
    def none() -> "Labels":
        return Labels.doubtful(np.zeros((0, 4)))

    @property
    def sure(self) -> Floats:
        return self.boxes[self.weights > 0]
