"""From the outputs of others' detectors to boxes and scores of one kind."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from reid_ros.core.arrays import Floats32
from reid_ros.labels import LABELS

Array = NDArray[Any]
Outputs = Mapping[str, Array]
"""Of one picture, by name and in the network's order."""
Decoded = tuple[Array, Array]
"""(Q, 4) centres and sizes in the input's pixels, and (Q, classes) scores."""

DEPLOY_OUTPUTS, LOGITS_OUTPUTS = ("labels", "boxes", "scores"), ("logits", "pred_boxes")
# A YOLO has thousands of anchors, and NMS compares all pairs of those that it is given.
CANDIDATES = 1000


def main_output(outputs: Outputs) -> Array:
    """Masks and feature maps come after it."""
    return next(iter(outputs.values()))


def _yolo(outputs: Outputs, classes: int, _: Array) -> Decoded:
    rows = main_output(outputs).T
    return rows[:, :4], rows[:, 4 : 4 + classes]


def _yolov5(outputs: Outputs, classes: int, _: Array) -> Decoded:
    rows = main_output(outputs)
    return rows[:, :4], rows[:, 4:5] * rows[:, 5 : 5 + classes]


def _end_to_end(outputs: Outputs, classes: int, _: Array) -> Decoded:
    rows = main_output(outputs)
    return _centred(rows[:, :4]), _spread(rows[:, 4], rows[:, 5], classes)


def _rtdetr(outputs: Outputs, classes: int, sides: Array) -> Decoded:
    rows = main_output(outputs)
    return rows[:, :4] * sides, rows[:, 4 : 4 + classes]


def _rtdetr_top(outputs: Outputs, classes: int, sides: Array) -> Decoded:
    rows = main_output(outputs)
    return rows[:, :4] * sides, _spread(rows[:, 4], rows[:, 5], classes)


def _rtdetr_deploy(outputs: Outputs, classes: int, _: Array) -> Decoded:
    return _centred(outputs["boxes"]), _spread(outputs["scores"], outputs["labels"], classes)


def _logits(outputs: Outputs, classes: int, sides: Array) -> Decoded:
    logits = outputs["logits"]
    # DETR has one more class, "nothing".
    scores = softmax(logits, axis=1)[:, :-1] if logits.shape[1] > classes else expit(logits)
    return outputs["pred_boxes"] * sides, scores


LAYOUTS: dict[str, Callable[[Outputs, int, Array], Decoded]] = {
    "yolo": _yolo,
    "yolov5": _yolov5,
    "end-to-end": _end_to_end,
    "rtdetr": _rtdetr,
    "rtdetr-top": _rtdetr_top,
    "rtdetr-deploy": _rtdetr_deploy,
    "logits": _logits,
}


def candidates(boxes: Array, scores: Array, labels: Mapping[str, str]) -> Floats32:
    """(CANDIDATES, 4 + LABELS) the surest road users. `labels` is by the class's number."""
    ours = np.zeros((len(scores), len(LABELS)), np.float32)
    for number, label in labels.items():
        ours[:, LABELS.index(label)] += scores[:, int(number)]
    surest = np.argsort(-ours.sum(axis=1), kind="stable")[:CANDIDATES]
    rows = np.zeros((CANDIDATES, 4 + len(LABELS)), np.float32)
    rows[: len(surest)] = np.hstack([boxes[surest], ours[surest]])
    return rows


def _centred(edges: Array) -> Array:
    return np.hstack([(edges[:, :2] + edges[:, 2:]) / 2, edges[:, 2:] - edges[:, :2]])


def _spread(scores: Array, numbers: Array, classes: int) -> Array:
    return np.asarray(scores[:, None] * (numbers[:, None] == np.arange(classes)))
