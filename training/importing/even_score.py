"""Fits the score at which an imported detector's box is as likely right as not."""

from pathlib import Path

import numpy as np

from reid_ros.core.arrays import Bools, Floats
from reid_ros.core.boxes import assign, ious
from reid_ros.errors import InputError
from reid_ros.matching.picture_files import read_picture
from reid_ros.models.bundle import Model
from reid_ros.perception.detector import Detector
from training.data.box_folders import AnnotatedPicture, pictures_in, read_boxes
from training.importing.classes import label_of_name
from training.progress import with_bar

_MAX_PICTURES, _MIN_RIGHT = 500, 20
_WEAKEST, _SUREST = 0.05, 0.99
_SAME_IOU = 0.5


def labelled_pictures(folder: Path) -> list[AnnotatedPicture]:
    pictures = [each for each in read_boxes(folder, pictures_in(folder)) if each.annotated]
    if not any(label_of_name(name) for each in pictures for name in each.names):
        raise InputError(
            f"{folder} has no labelled road users. For a detector, --data takes pictures with "
            "boxes in YOLO's, Pascal VOC's or COCO's format."
        )
    return pictures[:: -(-len(pictures) // _MAX_PICTURES)]


def fit_even_score(
    model: Model, pictures: list[AnnotatedPicture]
) -> tuple[float, dict[str, float]]:
    """The score, and the precision and recall from it on."""
    detector, labelled = Detector(model, "cpu"), 0
    scores, hits = [], []
    for each in with_bar(pictures, "detecting", len(pictures)):
        found = detector.in_picture(read_picture(each.path), _WEAKEST)
        truth = each.boxes[[label_of_name(name) is not None for name in each.names]]
        # The surer of two boxes on one road user is the right one.
        rows, _ = assign(
            -found.scores[:, None] * np.ones(len(truth)), ious(found.boxes, truth) > _SAME_IOU
        )
        scores.append(found.scores)
        hits.append(np.isin(np.arange(len(found)), rows))
        labelled += len(truth)
    score, right = np.concatenate(scores), np.concatenate(hits)
    if right.sum() < _MIN_RIGHT:
        raise InputError(
            f"it finds only {right.sum()} of the {labelled} labelled road users, and a fit needs "
            f"{_MIN_RIGHT}. Give more pictures, or import it without --data and look at its boxes."
        )
    even = _best_cut(score, right)
    kept = right[score >= even]
    return even, {"precision": kept.sum() / max(len(kept), 1), "recall": kept.sum() / labelled}


def _best_cut(scores: Floats, right: Bools) -> float:
    """Where most are sorted rightly, which is where a box's odds pass 1."""
    cuts = np.arange(_WEAKEST, _SUREST + 0.005, 0.01)
    gains = np.array([2 * right[scores >= cut].sum() - (scores >= cut).sum() for cut in cuts])
    best = cuts[gains == gains.max()]
    return round(float(best[len(best) // 2]), 2)
