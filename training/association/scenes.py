"""Scenes as the tracker gets them, with the true identity of every box."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.site import Site
from reid_ros.core.arrays import Ints
from reid_ros.core.boxes import assign, ious
from reid_ros.core.report import CameraReport
from reid_ros.errors import InputError
from reid_ros.evaluation.score import read_labels
from reid_ros.evaluation.tracking_metrics import MIN_IOU
from reid_ros.fusion.tracking.likeness import BundleLikeness, Likeness
from reid_ros.models.bundle import Bundle
from reid_ros.perception.reporter import Reporter
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.sources import open_source
from reid_ros.settings import PerceptionSettings, Settings
from reid_ros.simulation.sites.site import random_scene
from training.association.simulated_looks import SimulatedLooks

UNKNOWN = -(2**40)
"""The identity of a box that no label tells."""
_DESCRIBED_SHARE, _DESCRIBED_IF_UNCALIBRATED = 0.35, 0.85


@dataclass(frozen=True)
class Scene:
    reports: list[tuple[int, CameraReport]]
    """With their arrival."""
    identities: dict[tuple[str, int], Ints]
    """By camera and stamp: of the boxes, and then of the camera's own vehicle."""
    likeness: Likeness | None


def simulated_scene(seed: int) -> Scene:
    images, rng = random_scene(seed), np.random.default_rng([seed, 5])
    calibrated = all(image.geometry.calibrated for image in images)
    described = rng.random() < (_DESCRIBED_SHARE if calibrated else _DESCRIBED_IF_UNCALIBRATED)
    looks = SimulatedLooks(rng) if described else None
    reporter, scene = Reporter(PerceptionSettings()), Scene([], {}, looks)
    for image in images:
        report = reporter.report(image.camera, image.stamp_ns, image.geometry, image.detections)
        scene.reports.append(
            (image.stamp_ns, looks.described(report, image.identities) if looks else report)
        )
        scene.identities[image.camera, image.stamp_ns] = np.append(image.identities, image.carrier)
    return scene


def labelled_scenes(data: Path) -> list[Path]:
    """`data` is a scene, or holds some."""
    scenes = sorted(path.parent for name in ("", "*/") for path in data.glob(f"{name}labels.csv"))
    if not scenes:
        raise InputError(
            f"{data} holds no scene with a labels.csv. Leave out --data to simulate all."
        )
    return scenes


def labelled_scene(folder: Path, models: Bundle) -> Scene:
    labels = read_labels(folder).boxes
    if labels is None:
        raise InputError(f"{folder}/labels.csv has no rows.")
    source = folder / ("bag" if (folder / "bag").exists() else "boxes.csv")
    opened = open_source([source], Site(read_cameras_file(folder / "cameras.yaml")))
    pipeline = Pipeline(Settings(), models if opened.has_pictures else None)
    scene = Scene(list(pipeline.reports(opened.frames)), {}, None)
    pipeline.close()
    labels = labels[~labels.ignored]
    for _, report in scene.reports:
        here = np.flatnonzero(labels.stamps_ns == report.stamp_ns)
        here = here[labels.cameras[here] == report.camera]
        fits = ious(report.detections.boxes, labels.boxes[here])
        rows, columns = assign(-fits, fits >= MIN_IOU)
        identities = np.full(len(fits) + 1, UNKNOWN)
        identities[rows] = labels.ids[here[columns]]
        scene.identities[report.camera, report.stamp_ns] = identities
    return replace(
        scene, likeness=BundleLikeness(models, "cpu", True) if opened.has_pictures else None
    )
