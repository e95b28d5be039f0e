"""Completes a picture's labels with the large detector's boxes."""

import numpy as np

from reid_ros.core.arrays import Floats32
from reid_ros.core.boxes import corners, ious, nested_shares
from reid_ros.core.report import Detections
from reid_ros.labels import MOTOR_VEHICLES, PEDESTRIAN, TWO_WHEELERS
from reid_ros.perception.suppression import detections_of, with_riders
from training.detector.labels import ANY_VEHICLE, Labels

_DOUBTFUL_SCORE = 0.3
# A box that the set's authors left out needs more to be believed.
_SURE_SCORE, _SURE_SCORE_IF_ANNOTATED = 0.9, 0.96
_SAME_IOU, _TOUCHING_IOU = 0.45, 0.15
_PART_SHARE = 0.7
_TEACHER_WEIGHT = 0.8
_MIN_SIDE_PX = 2


def completed(given: Labels | None, output: Floats32, size: tuple[int, int]) -> Labels:
    """`output` is the large detector's. What it is unsure of becomes doubtful."""
    found = detections_of(output, *size, _DOUBTFUL_SCORE, even_score=_SURE_SCORE)
    sure = found.scores >= (_SURE_SCORE if given is None else _SURE_SCORE_IF_ANNOTATED)
    if given is None:
        return Labels(found.boxes, found.labels, np.where(sure, _TEACHER_WEIGHT, 0))
    given = given[given.boxes[:, 2:].min(axis=1) >= _MIN_SIDE_PX]
    doubtful, given = given[given.weights == 0], given[given.weights > 0]
    given = _with_riders(given, detections_of(output, *size, _SURE_SCORE, riders=False))

    fits = ious(found.boxes, given.boxes)
    for row in np.flatnonzero(given.labels == ANY_VEHICLE):
        same = (fits[:, row] > _SAME_IOU) & np.isin(found.labels, MOTOR_VEHICLES)
        if same.any():
            given.labels[row] = found.labels[same.argmax()]
    # Sets that were augmented by cropping keep boxes at the border whose road user is gone.
    at_border = (corners(given.boxes) * (-1, -1, 1, 1) >= np.subtract((0, 0, *size), 1)).any(axis=1)
    given.weights[at_border & (fits.max(axis=0, initial=0) < _TOUCHING_IOU)] = 0
    new = fits.max(axis=1, initial=0) <= _SAME_IOU
    # What lies within a labelled box, or holds one, may be a part, a group or a rider.
    nested = nested_shares(found.boxes, given.boxes) > _PART_SHARE
    alike = (found.labels == PEDESTRIAN)[:, None] == (given.labels == PEDESTRIAN)
    nested &= alike | np.isin(given.labels, TWO_WHEELERS)
    # Left doubtful, such boxes would excuse the detector's own parts and groups.
    touching = nested.any(axis=1) | (fits.max(axis=1, initial=0) > _TOUCHING_IOU)
    new &= ~touching | (found.scores >= _SURE_SCORE)
    weights = np.where(sure & ~nested.any(axis=1), _TEACHER_WEIGHT, 0)
    added = Labels(found.boxes, found.labels, weights)
    return Labels.joined(given, added[new], doubtful)


def _with_riders(given: Labels, found: Detections) -> Labels:
    """Most sets box a rider apart from the two-wheeler, or only one of the two."""
    others = found[ious(found.boxes, given.boxes).max(axis=1, initial=0) <= _SAME_IOU]
    own = Detections(given.boxes, np.full(len(given), np.inf), given.labels)
    joined = with_riders(Detections.joined(own, others))
    joined = joined[np.isinf(joined.scores)]
    return Labels(joined.boxes, joined.labels, np.ones(len(joined)))
