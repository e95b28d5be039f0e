"""From a detector's raw output to one box for each road user: NMS, and riders joined."""

import numpy as np

from reid_ros.core.arrays import Bools, Floats32
from reid_ros.core.boxes import (
    areas,
    centres,
    clipped,
    corners,
    from_corners,
    intersections,
    ious,
    nested_shares,
)
from reid_ros.core.report import EVEN_SCORE, Detections
from reid_ros.labels import PEDESTRIAN, TWO_WHEELERS

_SAME_IOU = 0.6
# A doubtful box that lies almost wholly in a surer one, or holds it, is a part or a group.
_NESTED_SHARE = 0.85
# A box is doubtful below its detector's even score, and below this one.
_NESTED_SCORE = 0.7
_MIN_SIDE_PX = 2
_RIDER_SHARE = 0.2


def detections_of(
    output: Floats32,
    width: int,
    height: int,
    min_score: float,
    even_score: float = EVEN_SCORE,
    riders: bool = True,
) -> Detections:
    """A network's (queries, 4 + labels) output, the surest first."""
    # A pickup that is half car and half truck is still surely a vehicle.
    scores = np.minimum(output[:, 4:].sum(axis=1, dtype=float), 1)
    order = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores >= min_score)]
    output, scores = output[order], scores[order]
    boxes = output[:, :4].astype(float) * (width, height, width, height)
    boxes[:, :2] -= boxes[:, 2:] / 2
    found = Detections(clipped(boxes, width, height), scores, output[:, 4:].argmax(axis=1))
    found = _suppressed(found[found.boxes[:, 2:].min(axis=1) >= _MIN_SIDE_PX], even_score)
    return with_riders(found) if riders else found


def _suppressed(found: Detections, even_score: float) -> Detections:
    # A person or a motorcycle in front of a bus is no part of it.
    groups = np.select([found.labels == PEDESTRIAN, _two_wheelers(found)], [1, 2])
    nested = (nested_shares(found.boxes, found.boxes) > _NESTED_SHARE) & (groups[:, None] == groups)
    repeats = ious(found.boxes, found.boxes) > _SAME_IOU
    repeats |= nested & (found.scores < max(even_score, _NESTED_SCORE))
    kept = np.ones(len(found), bool)
    for row in np.flatnonzero(np.triu(repeats, 1).any(axis=1)).tolist():
        if kept[row]:
            kept[row + 1 :] &= ~repeats[row, row + 1 :]
    return found[kept]


def with_riders(found: Detections) -> Detections:
    """A person who sits on a two-wheeler becomes part of its box."""
    people, mounts = (
        np.flatnonzero(found.labels == PEDESTRIAN),
        np.flatnonzero(_two_wheelers(found)),
    )
    if not len(people) or not len(mounts):
        return found
    person, mount = found.boxes[people, None], found.boxes[mounts]
    aside = np.abs(centres(person[:, 0])[:, :1] - centres(mount)[:, 0]) / mount[:, 2]
    # A rider's feet are on the pedals. Whoever walks beside it or behind it has them elsewhere.
    feet = (person[..., 1] + person[..., 3] - mount[:, 1]) / mount[:, 3]
    heights = person[..., 3] / mount[:, 3]
    shares = intersections(person[:, 0], mount) / areas(person[:, 0])[:, None]
    rides = (aside < 0.4) & (feet > 0.25) & (feet < 1.1) & (heights > 0.45) & (heights < 2.2)
    # A doubtful two-wheeler must not take a sure person off the list.
    rides &= (shares > _RIDER_SHARE) & (
        found.scores[mounts] >= np.minimum(found.scores[people], 1)[:, None] / 2
    )
    edges, scores = corners(found.boxes), found.scores.copy()
    riders = people[rides.any(axis=1)]
    ridden = mounts[np.where(rides, aside, np.inf).argmin(axis=1)[rides.any(axis=1)]]
    np.minimum.at(edges[:, :2], ridden, edges[riders, :2])
    np.maximum.at(edges[:, 2:], ridden, edges[riders, 2:])
    np.maximum.at(scores, ridden, scores[riders])
    order = np.argsort(-scores, kind="stable")
    return Detections(from_corners(edges), scores, found.labels)[order[~np.isin(order, riders)]]


def _two_wheelers(found: Detections) -> Bools:
    return np.isin(found.labels, TWO_WHEELERS)
