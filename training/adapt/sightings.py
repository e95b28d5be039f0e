"""Every box of the large detector, with what its track and the other cameras say of it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from reid_ros.core.arrays import Bools, Floats, Ints
from reid_ros.core.boxes import areas, centres
from reid_ros.core.table import Table
from reid_ros.evaluation.tables import rows_by
from reid_ros.fusion.autocalibration.self_calibration import MIDDLE_HEIGHT_M
from reid_ros.fusion.moment import Moment
from training.adapt.teacher import Lesson
from training.data.records import codes

_NEAR_S = 1.0
# In the box's own widths.
_TRAVELLED = 0.6
_ODD_AREA = 1.6
_NEIGHBOURS = 2


@dataclass
class Sightings(Table):
    shots: Ints
    rows: Ints
    """In the shot's report."""
    cameras: Ints
    tracks: Ints
    times_s: Floats
    boxes: Floats
    places: Floats
    """(N, 2) on the ground. NaN for an uncalibrated camera."""
    vehicles: Ints
    """The id that the vehicle had in the end. 0 if it was not listed."""
    shared: Bools
    """Whether another camera's box was merged with it."""
    sure: Bools
    """Whether the detector takes it for a vehicle, on average over the seconds around it."""
    moving: Bools
    """Known for fixed cameras only."""
    odd: Bools
    """Whether its size is unlike its track's just before and after: a part, or a group."""


def listed_boxes(moments: Sequence[Moment]) -> dict[tuple[str, int, int], tuple[int, bool]]:
    """By camera, stamp and track: the vehicle's id, and whether the box was merged."""
    listed = {}
    for moment in moments:
        seen = moment.observations
        ids = seen.vehicle_ids.tolist()
        for camera, stamp, track, id_ in zip(
            seen.cameras.tolist(),
            seen.stamps_ns.tolist(),
            seen.track_ids.tolist(),
            ids,
            strict=True,
        ):
            listed[moment.cameras[camera], stamp, track] = id_, ids.count(id_) > 1
    return listed


def sightings_of(lesson: Lesson) -> Sightings:
    listed, reports = listed_boxes(lesson.moments), [shot.report for shot in lesson.shots]
    counts = [len(report.detections) for report in reports]
    shots = np.repeat(np.arange(len(reports)), counts)
    keys = [(r.camera, r.stamp_ns, id_) for r in reports for id_ in r.track_ids.tolist()]
    vehicles, shared = np.array([listed.get(key, (0, False)) for key in keys], int).reshape(-1, 2).T
    arrivals_ns = np.array([shot.frame.arrival_ns for shot in lesson.shots])
    seen = Sightings(
        shots=shots,
        rows=np.concatenate([np.arange(count) for count in counts]),
        cameras=codes(report.camera for report in reports)[shots],
        tracks=codes(f"{camera} {track}" for camera, _, track in keys),
        times_s=(arrivals_ns - arrivals_ns[0])[shots] / 1e9,
        boxes=np.vstack([shot.boxes for shot in lesson.shots]),
        places=np.vstack(
            [
                r.geometry.ground_points(centres(r.detections.boxes), MIDDLE_HEIGHT_M)
                for r in reports
            ]
        ),
        vehicles=vehicles,
        shared=shared > 0,
        sure=np.zeros(len(shots), bool),
        moving=np.zeros(len(shots), bool),
        odd=np.zeros(len(shots), bool),
    )
    margins = np.concatenate(
        [logit(r.detections.scores.clip(0.01, 0.9999)) - logit(r.even_score) for r in reports]
    )
    for rows in rows_by(seen.tracks).values():
        _follow(seen, rows, margins[rows], fixed=not reports[shots[rows[0]]].geometry.carrier)
    return seen


def _follow(seen: Sightings, rows: Ints, margins: Floats, fixed: bool) -> None:
    """Fills in what one track tells of its boxes."""
    boxes, gaps_s = seen.boxes[rows], np.abs(seen.times_s[rows, None] - seen.times_s[rows])
    near = gaps_s <= _NEAR_S
    seen.sure[rows] = (near @ margins > 0) & (near.sum(axis=1) > _NEIGHBOURS)
    distances = np.linalg.norm(centres(boxes)[:, None] - centres(boxes), axis=2)
    # One stray box is no travel.
    seen.moving[rows] = fixed & ((near & (distances > _TRAVELLED * boxes[:, 2:3])).sum(axis=1) > 2)
    sizes = np.pad(np.log(areas(boxes)), _NEIGHBOURS, mode="edge")
    usual = np.median(np.lib.stride_tricks.sliding_window_view(sizes, 2 * _NEIGHBOURS + 1), axis=1)
    seen.odd[rows] = np.abs(np.log(areas(boxes)) - usual) > np.log(_ODD_AREA)
