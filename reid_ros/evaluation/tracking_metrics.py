"""IDF1, HOTA and MOTA, as TrackEval defines them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from reid_ros.core.arrays import Floats, Ints

MIN_IOU = 0.5
_EPSILON = np.finfo(float).eps
_ALPHAS = np.arange(0.05, 0.99, 0.05)


@dataclass(frozen=True)
class Image:
    identities: Ints
    vehicle_ids: Ints
    ious: Floats
    """(identities, vehicle_ids)"""


def share(part: float, whole: float) -> float:
    return round(float(part / whole), 4) if whole else 0.0


def idf1(matches: Ints, labelled: int, reported: int) -> float:
    """`matches` is (N, 2): the identity and the vehicle id of each correct detection."""
    counts = np.zeros(matches.max(axis=0, initial=0) + 1)
    np.add.at(counts, tuple(matches.T), 1)
    return share(2 * counts[linear_sum_assignment(-counts)].sum(), labelled + reported)


def mota(images: Sequence[Image]) -> float:
    errors = labelled = 0
    last_id: dict[int, int] = {}
    going_on: dict[int, int] = {}
    for image in images:
        labelled += len(image.identities)
        errors += len(image.identities) + len(image.vehicle_ids)
        if not image.ious.size:
            continue
        held = np.array([going_on.get(identity, -1) for identity in image.identities.tolist()])
        worth = (image.ious + 1000 * (held[:, None] == image.vehicle_ids)) * (
            image.ious >= MIN_IOU - _EPSILON
        )
        rows, columns = linear_sum_assignment(-worth)
        found = worth[rows, columns] > _EPSILON
        pairs = image.identities[rows[found]].tolist(), image.vehicle_ids[columns[found]].tolist()
        going_on = dict(zip(*pairs, strict=True))
        errors += sum(last_id.get(who, id_) != id_ for who, id_ in going_on.items())
        errors -= 2 * len(going_on)
        last_id |= going_on
    return share(labelled - errors, labelled)


def hota(images: Sequence[Image]) -> float:
    truths = np.bincount(np.concatenate([image.identities for image in images]), minlength=1)
    reports = np.bincount(np.concatenate([image.vehicle_ids for image in images]), minlength=1)
    both = truths[:, None] + reports
    overlap = np.zeros(both.shape)
    for image in images:
        rivalry = image.ious.sum(axis=0) + image.ious.sum(axis=1)[:, None] - image.ious
        shares = image.ious / np.maximum(rivalry, _EPSILON)
        overlap[np.ix_(image.identities, image.vehicle_ids)] += shares
    alignment = overlap / np.maximum(both - overlap, _EPSILON)

    cells, fits = [], []
    for image in images:
        worth = alignment[np.ix_(image.identities, image.vehicle_ids)] * image.ious
        rows, columns = linear_sum_assignment(-worth)
        cells.append(image.identities[rows] * len(reports) + image.vehicle_ids[columns])
        fits.append(image.ious[rows, columns])
    pairs, ious = np.concatenate(cells), np.concatenate(fits)
    scores = []
    for alpha in _ALPHAS:
        matched, counts = np.unique(pairs[ious >= alpha - _EPSILON], return_counts=True)
        association = (counts**2 / (both.ravel()[matched] - counts)).sum()
        scores.append(np.sqrt(association / max(truths.sum() + reports.sum() - counts.sum(), 1)))
    return share(sum(scores), len(scores))
