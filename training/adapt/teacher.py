"""What the large detector and fusion make of the footage."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np
from safetensors.numpy import load_file, save

from reid_ros.atomic_file import atomic_file
from reid_ros.cache import cache_folder
from reid_ros.cameras.frame import Frame
from reid_ros.core.arrays import Floats, Pixels
from reid_ros.core.boxes import ious
from reid_ros.core.report import CameraReport, Detections
from reid_ros.fusion.hindsight.hindsight import with_hindsight
from reid_ros.fusion.moment import Moment
from reid_ros.models.bundle import LARGE, load_models
from reid_ros.models.preprocessing import Preprocessing
from reid_ros.models.runtime import Device
from reid_ros.perception.perception import Look
from reid_ros.perception.views import Viewer
from reid_ros.pipeline import Pipeline
from reid_ros.settings import Settings
from training.adapt.footage import fingerprint
from training.progress import with_bar


@dataclass(frozen=True)
class Shot:
    """One frame. Its boxes are in its picture's pixels, but for the report's."""

    frame: Frame
    report: CameraReport
    picture: Pixels
    """At the small detector's size. A fisheye's is unrolled."""
    boxes: Floats
    """Those of the report."""
    strays: Floats
    """Those that the report left out: in an ignore polygon, or twice in a panorama."""
    unrolled: bool


@dataclass(frozen=True)
class Lesson:
    shots: list[Shot]
    moments: list[Moment]
    barred: set[str]
    """The cameras whose geometry disagrees with the others'."""


def teach(frames: Sequence[Frame], size: Preprocessing, device: Device) -> Lesson:
    """The large detector's boxes are cached, so that another try needn't wait for them."""
    models = load_models(LARGE)
    pipeline = Pipeline(Settings(device=device), models)
    perception, small = pipeline.perception, Viewer(size)
    assert perception is not None
    path = cache_folder() / f"boxes_{models['detector'].hash}_{fingerprint(frames)}.safetensors"
    if not path.exists():
        _write_boxes(path, with_bar(_detected(pipeline, frames), "labelling", len(frames)))
    stored, shots = load_file(path), []
    for index, frame in enumerate(with_bar(frames, "describing", len(frames))):
        seen = Detections(*(stored[f"{index}.{name}"] for name in ("boxes", "scores", "labels")))
        [view] = perception.viewer.views([frame])
        [report] = perception.report([Look(view, seen)])
        found, boxes = view.in_image(seen)
        reported = (
            boxes[ious(report.detections.boxes, found.boxes).argmax(1)] if len(found) else boxes
        )
        strays = seen.boxes[ious(seen.boxes, reported).max(1, initial=0) < 0.8]
        picture = size.batch([cast(Pixels, small.views([frame])[0].picture)])[0]
        scale = np.tile(np.divide(picture.shape[1::-1], view.size), 2)
        shots.append(
            Shot(frame, report, picture, reported * scale, strays * scale, bool(view.panorama))
        )
    live = pipeline.fuse((shot.frame.arrival_ns, shot.report) for shot in shots)
    moments = list(with_hindsight(live))
    barred = {name for name, health in pipeline.fusion.health().items() if health.barred}
    return Lesson(shots, moments, barred)


def _detected(pipeline: Pipeline, frames: Sequence[Frame]) -> Iterator[Detections]:
    for looks in pipeline.looks(frames):
        yield from (look.seen for look in cast(list[Look], looks))


def _write_boxes(path: Path, detections: Iterable[Detections]) -> None:
    arrays = {
        f"{index}.{name}": np.ascontiguousarray(column)
        for index, seen in enumerate(detections)
        for name, column in vars(seen).items()
    }
    with atomic_file(path) as draft:
        draft.write_bytes(save(arrays))
