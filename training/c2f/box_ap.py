"""COCO's average precision for boxes of one class."""

from collections.abc import Sequence

import numpy as np

from reid_ros.core.arrays import Floats
from reid_ros.core.boxes import ious


def box_ap(found: Sequence[Floats], truth: Sequence[Floats], min_iou: float) -> float:
    """For each picture, (M, 5) found boxes with their scores, and (N, 4) true ones."""
    scores, hits = [], []
    for boxes, true in zip(found, truth, strict=True):
        boxes = boxes[np.argsort(-boxes[:, 4], kind="stable")]
        free = np.ones(len(true), bool)
        for score, overlaps in zip(boxes[:, 4], ious(boxes[:, :4], true), strict=True):
            scores.append(score)
            hits.append(bool((overlaps[free] >= min_iou).any()))
            if hits[-1]:
                free[(overlaps * free).argmax()] = False
    correct = np.array(hits, int)[np.argsort(np.negative(scores), kind="stable")].cumsum()
    precision = np.append(correct / np.arange(1, len(correct) + 1), 0)
    best_from_here = np.maximum.accumulate(precision[::-1])[::-1]
    recall = correct / max(sum(map(len, truth)), 1)
    return float(best_from_here[np.searchsorted(recall, np.arange(101) / 100)].mean())
