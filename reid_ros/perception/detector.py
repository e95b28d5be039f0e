"""Finds vehicles in pictures."""

from collections.abc import Sequence

import numpy as np

from reid_ros.arrays import Floats32
from reid_ros.boxes import areas, clipped, intersections, ious
from reid_ros.models.bundle import Model
from reid_ros.models.runtime import ALL_CORES, Cores, Device, load_runner
from reid_ros.perception.views import View
from reid_ros.report import EVEN_SCORE, Detections

_SAME_IOU = 0.6
# A doubtful box that lies almost wholly in a surer one, or holds it, is a part or a group.
_NESTED_SHARE = 0.85
_SURE_SCORE = 0.9


class Detector:
    def __init__(self, model: Model, device: Device, cores: Cores = ALL_CORES) -> None:
        assert model.card.preprocessing is not None
        self.size = model.card.preprocessing.width, model.card.preprocessing.height
        self.even_score = model.card.thresholds.get("even_score", EVEN_SCORE)
        self._runner = load_runner(model, device, cores)

    def detect(self, views: Sequence[View], min_score: float) -> list[Detections]:
        """Boxes in each view's own size."""
        if not views:
            return []
        outputs = self._runner.on_pictures([view.picture for view in views])
        return [
            detections_of(output, *view.size, min_score)
            for output, view in zip(outputs, views, strict=True)
        ]


def detections_of(output: Floats32, width: int, height: int, min_score: float) -> Detections:
    """A network's (queries, 8) output, as one box per vehicle, the surest first."""
    # A pickup that is half car and half truck is still surely a vehicle.
    scores = np.minimum(output[:, 4:].sum(axis=1, dtype=float), 1)
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= min_score)]
    output, scores = output[order], scores[order]
    boxes = output[:, :4].astype(float) * (width, height, width, height)
    boxes[:, :2] -= boxes[:, 2:] / 2
    found = Detections(clipped(boxes, width, height), scores, output[:, 4:].argmax(axis=1))
    found = found[found.boxes[:, 2:].min(axis=1) >= 2]

    area = areas(found.boxes)
    nested = intersections(found.boxes, found.boxes) > _NESTED_SHARE * np.minimum.outer(area, area)
    repeats = (ious(found.boxes, found.boxes) > _SAME_IOU) | (nested & (found.scores < _SURE_SCORE))
    kept = np.ones(len(found), bool)
    for row in np.flatnonzero(np.triu(repeats, 1).any(axis=1)).tolist():
        if kept[row]:
            kept[row + 1 :] &= ~repeats[row, row + 1 :]
    return found[kept]
