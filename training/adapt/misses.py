"""Boxes for the vehicles that one view missed, from its own track and from the other cameras."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from reid_ros.core.arrays import Floats, Ints
from reid_ros.core.boxes import from_corners, ious
from reid_ros.evaluation.tables import rows_by
from reid_ros.fusion.moment import MergedVehicles, Moment
from training.adapt.sightings import Sightings
from training.adapt.teacher import Lesson, Shot

_LONGEST_GAP = 3
_STANDING_IOU = 0.7
_STANDING_GAP = 15
# The corners of the body and of the roof, as shares of the length, the width and the height.
_HULL = np.array(
    [
        (ahead * length, left * width, height)
        for length, width, height in ((0.48, 0.48, 0), (0.48, 0.48, 0.58), (0.3, 0.4, 1))
        for ahead, left in product((-1, 1), repeat=2)
    ]
)


def in_gaps(lesson: Lesson, seen: Sightings) -> Iterator[tuple[int, Floats, int]]:
    """Between two of the given boxes of a vehicle: the shot, its box, and the row before."""
    names = np.array([shot.frame.camera for shot in lesson.shots])
    for rows in rows_by(seen.vehicles * (seen.cameras.max(initial=0) + 1) + seen.cameras).values():
        shots = np.flatnonzero(names == names[seen.shots[rows[0]]])
        for before, after in pairwise(rows.tolist()):
            between = shots[(shots > seen.shots[before]) & (shots < seen.shots[after])]
            if not len(between):
                continue
            first, last = seen.boxes[[before, after]]
            standing = ious(first[None], last[None])[0, 0] > _STANDING_IOU
            # A gap between two clips has few shots too.
            longest = _STANDING_GAP if standing else _LONGEST_GAP
            if len(between) <= longest and seen.times_s[after] - seen.times_s[before] < longest / 3:
                # By their order, since stamps jitter more than frames do.
                for step, shot in enumerate(between.tolist(), 1):
                    yield shot, first + (last - first) * step / (len(between) + 1), before


def seen_by_others(shot: Shot, moment: Moment, lag_s: float) -> tuple[Ints, Floats]:
    """The rows of the vehicles that two cameras agree on, and where they lie in this picture."""
    geometry, vehicles = shot.report.geometry, moment.vehicles
    watchers = (vehicles.ids[:, None] == moment.observations.vehicle_ids).sum(axis=1)
    rows = np.flatnonzero((watchers > 1) & ~vehicles.carries_camera)
    pixels = geometry.pixels(_hulls(vehicles[rows], lag_s))
    scale = np.divide(shot.picture.shape[1::-1], (geometry.width, geometry.height))
    boxes = from_corners(np.hstack([pixels.min(axis=1), pixels.max(axis=1)]) * np.tile(scale, 2))
    shown = np.isfinite(boxes).all(axis=1)
    return rows[shown], boxes[shown]


def _hulls(vehicles: MergedVehicles, lag_s: float) -> Floats:
    """(N, corners, 3) in the map."""
    corners = _HULL * vehicles.sizes[:, None]
    places = vehicles.states[:, :2] + lag_s * vehicles.states[:, 2:]
    flat = (corners[..., 0] + 1j * corners[..., 1]) * np.exp(1j * vehicles.headings)[:, None]
    return np.stack([flat.real + places[:, :1], flat.imag + places[:, 1:], corners[..., 2]], axis=2)
