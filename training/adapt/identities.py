"""The vehicles that geometry links across cameras: NOVeM's data set, made automatically."""

from dataclasses import dataclass

import numpy as np

from reid_ros.core.arrays import Bools, Floats32
from reid_ros.core.report import NO_STAMP
from reid_ros.evaluation.tables import rows_by
from reid_ros.models.preprocessing import Preprocessing, cut_out
from reid_ros.perception.views import Viewer
from training.adapt.sightings import Sightings
from training.adapt.teacher import Lesson
from training.data.records import Record

_MIN_WIDTH_PX = 16
_LARGE = Preprocessing(width=1280, height=720)


@dataclass(frozen=True)
class Identities:
    records: list[Record]
    descriptors: Floats32
    """(N, D) what the default embedding makes of each."""


def identities_of(lesson: Lesson, seen: Sightings, usable: Bools) -> Identities:
    """A record for each usable box that the default models described, at its full resolution."""
    linked = seen[usable & seen.shared & (seen.boxes[:, 2] >= _MIN_WIDTH_PX)]
    viewer, records = Viewer(_LARGE), []
    descriptors: list[Floats32] = []
    for index, rows in rows_by(linked.shots).items():
        shot, here = lesson.shots[index], linked[rows]
        stamps_ns = shot.report.coarse.stamps_ns[here.rows]
        here = here[stamps_ns != NO_STAMP]
        [view] = viewer.views([shot.frame])
        scale = np.tile(np.divide(view.size, shot.picture.shape[1::-1]), 2)
        crops = cut_out(view.sharp_picture, here.boxes * scale)
        descriptors.extend(shot.report.coarse.vectors(here.rows))
        records += [
            Record(
                f"{index}/{vehicle}",
                np.array(crop),
                str(vehicle),
                shot.frame.camera,
                shot.frame.arrival_ns,
                model_labelled=True,
            )
            for crop, vehicle in zip(crops, here.vehicles.tolist(), strict=True)
        ]
    return Identities(records, np.array(descriptors, np.float32))
