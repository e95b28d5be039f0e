"""A moment's reports as one table of boxes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from reid_ros.core.arrays import Ints, Records
from reid_ros.core.report import CameraReport
from reid_ros.fusion.ground import Ground
from reid_ros.fusion.sightlines import sightlines

BOX = np.dtype(
    [
        ("report", "i8"),
        ("camera", "i8"),
        ("tracklet", "i8"),  # Differs from those of all other cameras and runs.
        ("local_id", "i8"),  # The tracklet as its report names it.
        ("carrier", "i8"),  # Not 0 where the row is no box, but the vehicle under the camera.
        ("label", "i8"),
        ("time_s", "f8"),
        ("box", "f8", 4),
        ("foot", "f8", 2),  # In the image, from 0 to 1.
        ("score", "f8"),
        ("log_odds", "f8"),  # That it shows a road user, by its score.
        ("shift", "f8", 2),  # What auto-calibration adds to its position.
        ("shift_covariance", "f8", 3),
    ]
)
_IMAGE = np.dtype(
    [("camera", "i8"), ("run", "i8"), ("time_s", "f8"), ("even", "f8"), ("size", "f8", 2)]
)
_TRACKLET_BITS = 40
_CARRIER_LOG_ODDS = 10.0


@dataclass(frozen=True)
class Source:
    """A report, with what fusion knows of it."""

    report: CameraReport
    camera: int
    run: int
    """Numbers the runs of all cameras, from 1."""
    time_s: float
    carrier: int
    """The number of the camera's vehicle, if this report is the one that places it. Else 0."""


@dataclass(frozen=True)
class Measurements:
    sources: Sequence[Source]
    boxes: Records
    """Each report's boxes in turn, and then the carriers."""
    lines: Records
    bounds: Ints
    """Report i has the boxes from `bounds[i]` to `bounds[i + 1]`."""


def measure(sources: Sequence[Source], ground: Ground) -> Measurements:
    reports = [source.report for source in sources]
    carried = [index for index, source in enumerate(sources) if source.carrier]
    geometries = [report.geometry for report in (*reports, *(reports[i] for i in carried))]
    counts = [len(report.track_ids) for report in reports] + [1] * len(carried)
    bounds = np.array([0, *accumulate(counts)])
    boxes, truncated = np.zeros(bounds[-1], BOX), np.zeros((bounds[-1], 4), bool)
    real, own = boxes[: bounds[len(reports)]], boxes[bounds[len(reports)] :]
    if reports:
        real["box"] = np.concatenate([report.detections.boxes for report in reports])
        real["score"] = np.concatenate([report.detections.scores for report in reports])
        real["label"] = np.concatenate([report.detections.labels for report in reports])
        real["local_id"] = np.concatenate([report.track_ids for report in reports])
        truncated[: len(real)] = np.concatenate([report.truncated for report in reports])
    boxes["report"] = np.repeat([*range(len(reports)), *carried], counts)
    images = np.array(
        [
            (
                s.camera,
                s.run,
                s.time_s,
                r.even_score,
                (r.geometry.width or 1, r.geometry.height or 1),
            )
            for s, r in zip(sources, reports, strict=True)
        ],
        _IMAGE,
    )[boxes["report"]]
    boxes["camera"], boxes["time_s"] = images["camera"], images["time_s"]
    boxes["tracklet"] = images["run"] << _TRACKLET_BITS | boxes["local_id"] % 2**_TRACKLET_BITS
    scores, even = np.minimum(np.maximum(boxes["score"], 0.01), 0.9999), images["even"]
    boxes["log_odds"] = np.log(scores * (1 - even) / ((1 - scores) * even))
    if carried:
        own["carrier"] = [sources[index].carrier for index in carried]
        own["tracklet"], own["log_odds"] = -own["carrier"], _CARRIER_LOG_ODDS
        own["box"] = np.tile(images["size"][len(real) :], 2) * (0.45, 0.45, 0.1, 0.1)
    sides = np.ascontiguousarray(boxes["box"])
    boxes["foot"] = (sides[:, :2] + sides[:, 2:] * (0.5, 1)) / images["size"]
    lines = sightlines(geometries, bounds, sides, truncated, ground)
    lines["carrier"][len(real) :] = True
    return Measurements(sources, boxes, lines, bounds[: len(reports) + 1])
