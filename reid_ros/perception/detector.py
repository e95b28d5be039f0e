"""Finds vehicles in pictures."""

from collections.abc import Sequence

import numpy as np

from reid_ros.arrays import Floats32, Pixels
from reid_ros.boxes import areas, clipped, intersections, ious
from reid_ros.models.bundle import Model
from reid_ros.models.runtime import Device, load_runner
from reid_ros.report import Detections

_SAME_IOU = 0.6
# A doubtful box that lies almost wholly in a surer one, or holds it, is a part or a group.
_NESTED_SHARE = 0.85
_SURE_SCORE = 0.9


class Detector:
    def __init__(self, model: Model, device: Device) -> None:
        assert model.card.preprocessing is not None
        self._preprocessing = model.card.preprocessing
        self.size = self._preprocessing.width, self._preprocessing.height
        self._run = load_runner(model, device)

    def detect(self, pictures: Sequence[Pixels], min_score: float) -> list[Detections]:
        outputs = self._run(self._preprocessing.batch(pictures))
        return [
            detections_of(output, picture.shape[1], picture.shape[0], min_score)
            for output, picture in zip(outputs, pictures, strict=True)
        ]


def detections_of(output: Floats32, width: int, height: int, min_score: float) -> Detections:
    """A network's (queries, 8) output, as one box per vehicle, the surest first."""
    # A pickup that is half car and half truck is still surely a vehicle.
    scores = np.minimum(output[:, 4:].sum(axis=1, dtype=float), 1)
    boxes = output[:, :4].astype(float) * (width, height, width, height)
    boxes[:, :2] -= boxes[:, 2:] / 2
    found = Detections(clipped(boxes, width, height), scores, output[:, 4:].argmax(axis=1))
    found = found[(scores >= min_score) & (found.boxes[:, 2:] >= 2).all(axis=1)]
    found = found[np.argsort(-found.scores, kind="stable")]

    area = areas(found.boxes)
    nested = intersections(found.boxes, found.boxes) > _NESTED_SHARE * np.minimum.outer(area, area)
    repeats = (ious(found.boxes, found.boxes) > _SAME_IOU) | (nested & (found.scores < _SURE_SCORE))
    kept = np.ones(len(found), bool)
    for row in range(len(found)):
        if kept[row]:
            kept[row + 1 :] &= ~repeats[row, row + 1 :]
    return found[kept]
