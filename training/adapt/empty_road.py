"""Finds the boxes on what other cameras plainly see to be empty road: arrows, lamp heads."""

import numpy as np
from scipy.spatial import KDTree

from reid_ros.core.arrays import Bools, Floats
from reid_ros.core.boxes import centres
from reid_ros.evaluation.tables import rows_by
from reid_ros.fusion.autocalibration.self_calibration import MIDDLE_HEIGHT_M
from training.adapt.sightings import Sightings
from training.adapt.teacher import Lesson

# A camera plainly sees a spot if it has followed traffic that close to it, that often.
_COVERED_M, _COVERED_BOXES = 2.5, 3
_SAME_TIME_S = 0.3
# In the sides of the other camera's box.
_REACH = 0.8
_SHARED = 0.25
_DENIED_SHARE = 0.5


def on_empty_road(lesson: Lesson, seen: Sightings) -> Bools:
    """A box that no other camera has a view of is never denied, so a stalled car stays."""
    located = ~np.isnan(seen.places[:, 0])
    # What ever drives is a vehicle also while it waits. An arrow is merged with a car on top of it.
    proven = (_track_shares(seen, seen.moving) > 0) | (_track_shares(seen, seen.shared) > _SHARED)
    suspects = np.flatnonzero(located & ~proven & ~seen.shared)
    views, denials = np.zeros((2, len(seen)), int)
    arrivals_s = (
        np.array([s.frame.arrival_ns - lesson.shots[0].frame.arrival_ns for s in lesson.shots])
        / 1e9
    )
    names = np.array([shot.frame.camera for shot in lesson.shots])
    trusted = ~np.isin(names, list(lesson.barred))
    for camera, own in rows_by(seen.cameras).items():
        traffic = own[(located & seen.moving & seen.shared)[own]]
        if not len(traffic) or not trusted[seen.shots[own[0]]]:
            continue
        shots = np.flatnonzero(names == names[seen.shots[own[0]]])
        rows = suspects[(seen.cameras[suspects] != camera) & trusted[seen.shots[suspects]]]
        passes = KDTree(seen.places[traffic]).query_ball_point(
            seen.places[rows], _COVERED_M, return_length=True
        )
        for row in rows[passes >= _COVERED_BOXES].tolist():
            gaps_s = np.abs(arrivals_s[shots] - seen.times_s[row])
            if gaps_s.min() <= _SAME_TIME_S:
                report = lesson.shots[shots[gaps_s.argmin()]].report
                pixel = report.geometry.pixels(np.append(seen.places[row], MIDDLE_HEIGHT_M))
                boxes = report.detections.boxes
                views[row] += 1
                denials[row] += (
                    not (np.abs(centres(boxes) - pixel) < _REACH * boxes[:, 2:]).all(1).any()
                )
    # One camera may well miss what the detector is sure of in another.
    denied = (denials >= 1 + seen.sure) & (2 * denials > views)
    return denied & (_track_shares(seen, denied) > _DENIED_SHARE)


def _track_shares(seen: Sightings, marked: Bools) -> Floats:
    """For each box, the share of its track's that are marked."""
    return (np.bincount(seen.tracks, marked) / np.bincount(seen.tracks))[seen.tracks]
