"""Compares the adapted models with the default and large ones, on footage held back."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reid_ros.cameras.cameras_file import CameraEntry, CamerasFile
from reid_ros.core.report import CameraReport
from reid_ros.evaluation.box_figures import box_figures
from reid_ros.evaluation.tables import BoxRows
from reid_ros.fusion.hindsight.hindsight import with_hindsight
from reid_ros.fusion.moment import Moment
from reid_ros.models.bundle import Bundle, load_models
from reid_ros.models.runtime import Device
from reid_ros.perception.spot_check import found_again
from reid_ros.pipeline import Pipeline
from reid_ros.settings import PerceptionSettings, Settings
from training.adapt.labels import Cleaned
from training.adapt.sightings import Sightings
from training.adapt.teacher import Lesson
from training.tables import Table

# The labels are the large detector's own, so even better models would score below it.
_ALLOWANCES = {
    "large": {"box_recall": 0.25, "box_precision": 0.25, "merge_precision": 0.08},
    "default": {"box_recall": 0.1, "box_precision": 0.1, "merge_precision": 0.08},
}
_FAULTS = {
    "box_recall": "it misses vehicles",
    "box_precision": "it sees vehicles where there are none",
    "merge_precision": "it merges different vehicles",
}


@dataclass(frozen=True)
class Comparison:
    table: Table
    found: dict[str, float]
    """For each camera, the share of the large detector's sure boxes that the small one finds."""

    @property
    def faults(self) -> list[str]:
        """Why the adapted models are clearly worse, if they are."""
        rows, adapted = self.table.rows, self.table.rows["adapted"]
        return list(
            {
                name: f"{_FAULTS[name]} ({name} {adapted[name]:.2f}, against "
                f"{rows[other][name]:.2f} with the {other} models)"
                for other, allowances in _ALLOWANCES.items()
                for name, allowance in allowances.items()
                if adapted[name] < rows[other][name] - allowance
            }.values()
        )


def compare(
    lesson: Lesson, seen: Sightings, cleaned: Cleaned, first: int, models: Bundle, device: Device
) -> Comparison:
    """On the shots from `first` on. The earlier ones only get fusion going."""
    settings = Settings(device=device, perception=PerceptionSettings(spot_check_s=0))
    pipeline = Pipeline(settings, models)
    reports = list(pipeline.reports(shot.frame for shot in lesson.shots))
    default = Pipeline(settings, load_models()).run(shot.frame for shot in lesson.shots)
    live = {"default": default, "adapted": pipeline.fuse(reports)}
    runs = {"large": lesson.moments} | {name: list(with_hindsight(live[name])) for name in live}
    held = [shot.report for shot in lesson.shots[first:]]
    labels = _labels(lesson, seen, cleaned, first)
    sizes = {r.camera: CameraEntry(width=r.geometry.width, height=r.geometry.height) for r in held}
    rows = {}
    for name, moments in runs.items():
        figures = box_figures(labels, _published(moments, held), CamerasFile(cameras=sizes))
        rows[name] = {key: figures[key] for key in (*_FAULTS, "merge_recall", "idf1")}
    note = (
        f"On the last {len(held)} images, which nothing but the scores' scale was fitted to. The "
        "labels are the large detector's own boxes, cleaned, so they favour it."
    )
    found = defaultdict[str, list[bool]](list)
    for large, (_, small) in zip(held, reports[first:], strict=True):
        found[large.camera] += found_again(large.detections, large.even_score, small).tolist()
    shares = {camera: (sum(hits) + 1) / (len(hits) + 1) for camera, hits in sorted(found.items())}
    return Comparison(
        Table(title="Against the default and large models", rows=rows, note=note), shares
    )


def _labels(lesson: Lesson, seen: Sightings, cleaned: Cleaned, first: int) -> BoxRows:
    """The detector's confirmed boxes count. Finding what was filled in is no error."""
    parts = []
    for index, shot in enumerate(lesson.shots[first:], first):
        report, known = shot.report, cleaned.labels[index]
        rows = np.flatnonzero((seen.shots == index) & ~cleaned.empty)
        size = report.geometry.width, report.geometry.height
        scale = np.tile(np.divide(size, shot.picture.shape[1::-1]), 2)
        filled = known.boxes[(known.weights < 1) & (not shot.unrolled)] * scale
        boxes = np.vstack([report.detections.boxes[seen.rows[rows]], filled])
        parts.append(
            BoxRows(
                np.full(len(boxes), report.stamp_ns),
                np.full(len(boxes), report.camera),
                np.pad(seen.vehicles[rows], (0, len(filled))),
                boxes,
                ~np.pad(cleaned.confirmed[rows], (0, len(filled))),
            )
        )
    return BoxRows.joined(*parts)


def _published(moments: Sequence[Moment], held: Sequence[CameraReport]) -> BoxRows:
    rows = BoxRows.joined(*map(BoxRows.of, moments))
    images = {(report.camera, report.stamp_ns) for report in held}
    keys = zip(rows.cameras.tolist(), rows.stamps_ns.tolist(), strict=True)
    return rows[np.array([key in images for key in keys], bool)]
