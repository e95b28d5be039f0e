"""Cleans the large detector's boxes into labels: a vehicle, background, or not to be judged."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from reid_ros.core.arrays import Bools, Floats
from reid_ros.core.boxes import areas, clipped, intersections, ious
from training.adapt.backgrounds import Backgrounds
from training.adapt.empty_road import on_empty_road
from training.adapt.misses import in_gaps, seen_by_others
from training.adapt.sightings import Sightings
from training.adapt.teacher import Lesson, Shot
from training.detector.labels import Labels

# How much a box's edges count, if it isn't the detector's own.
_BETWEEN, _PROJECTED = 0.6, 0.25
_SAME_IOU = 0.5
_MAX_LAG_S = 0.3
_MIN_SIDE_PX = 8
_MIN_SHOWN = 0.7
_MAX_HIDDEN = 0.3
_MIN_CHANGED = 0.35


@dataclass(frozen=True)
class Cleaned:
    labels: list[Labels]
    """For each shot."""
    confirmed: Bools
    empty: Bools
    """For each sighting: whether it is surely a vehicle, and whether it is surely none."""
    counts: Counter[str]


def clean(lesson: Lesson, seen: Sightings, backgrounds: Backgrounds) -> Cleaned:
    empty = on_empty_road(lesson, seen)
    travels = np.bincount(seen.tracks, seen.moving)[seen.tracks] > 0
    confirmed = (seen.vehicles > 0) & (seen.shared | travels | seen.sure) & ~empty & ~seen.odd
    kinds = np.concatenate([shot.report.detections.labels for shot in lesson.shots])
    labels = [
        Labels.joined(
            Labels(seen.boxes, kinds, confirmed.astype(float))[(seen.shots == index) & ~empty],
            Labels.doubtful(shot.strays),
        )
        for index, shot in enumerate(lesson.shots)
    ]
    counts = Counter({"confirmed": int(confirmed.sum()), "on empty road": int(empty.sum())})
    labelled = set(
        zip(seen.shots[confirmed].tolist(), seen.vehicles[confirmed].tolist(), strict=True)
    )

    sure = seen[confirmed]
    for index, box, before in in_gaps(lesson, sure):
        labelled.add((index, int(sure.vehicles[before])))
        if not (ious(box[None], labels[index].sure) > _SAME_IOU).any():
            labels[index].extend(Labels.one(box, kinds[confirmed][before], _BETWEEN))
            counts["filled in by a track"] += 1

    stamps_ns = np.array([moment.stamp_ns for moment in lesson.moments])
    for index, shot in enumerate(lesson.shots):
        lags_s = (shot.report.stamp_ns - stamps_ns) / 1e9 + shot.report.geometry.clock_offset_s
        nearest = np.abs(lags_s).argmin()
        moment, lag_s = lesson.moments[nearest], lags_s[nearest]
        if abs(lag_s) > _MAX_LAG_S or shot.unrolled or shot.frame.camera in lesson.barred:
            continue
        for row, box in zip(*seen_by_others(shot, moment, lag_s), strict=True):
            if (index, moment.vehicles.ids[row]) not in labelled:
                kind = moment.vehicles.labels[row]
                counts["filled in by other cameras"] += _add_projected(
                    labels[index], box, kind, shot, backgrounds
                )
    counts["ignored"] = sum(int((each.weights == 0).sum()) for each in labels)
    return Cleaned(labels, confirmed, empty, counts)


def _add_projected(
    labels: Labels, whole: Floats, kind: int, shot: Shot, backgrounds: Backgrounds
) -> bool:
    """It is a vehicle if something plainly stands there. Otherwise it may be hidden."""
    box = clipped(whole[None], *shot.picture.shape[1::-1])
    if not areas(box)[0]:
        return False
    changed = backgrounds.changed(shot, box[0])
    plain = bool(
        box[0, 2:].min() >= _MIN_SIDE_PX
        and areas(box)[0] > _MIN_SHOWN * areas(whole[None])[0]
        and intersections(box, labels.sure).sum() < _MAX_HIDDEN * areas(box)[0]
        and changed is not None
        and changed.mean() > _MIN_CHANGED
    )
    labels.extend(Labels.one(box[0], kind, _PROJECTED * plain))
    return plain
