"""Scores a folder of results against a labelled scene."""

import math
from dataclasses import dataclass
from pathlib import Path

from reid_ros.cameras.cameras_file import CamerasFile, read_cameras_file
from reid_ros.errors import InputError
from reid_ros.evaluation.box_figures import box_figures
from reid_ros.evaluation.list_figures import list_figures
from reid_ros.evaluation.tables import BoxRows, GroundRows, read_box_rows, read_ground_rows
from reid_ros.recordings.result_folder import DETECTIONS, VEHICLES


@dataclass(frozen=True)
class Labels:
    """One of `boxes` and `world` has rows at least."""

    scene: Path
    site: CamerasFile
    boxes: BoxRows | None
    world: GroundRows | None


def read_labels(scene: Path) -> Labels:
    site = read_cameras_file(scene / "cameras.yaml")
    boxes_path, world_path = scene / "labels.csv", scene / "world.csv"
    boxes = read_box_rows(boxes_path, "identity") if boxes_path.exists() else None
    world = read_ground_rows(world_path, "identity") if world_path.exists() else None
    if not (boxes or world):
        raise InputError(f"{scene} has no labels: no rows in labels.csv or world.csv.")
    return Labels(scene, site, boxes, world)


def score(scene: Path | Labels, out: Path, since_s: float = 0.0) -> dict[str, float | None]:
    """Box figures if the scene has labels.csv, and list figures if it has world.csv."""
    truth = scene if isinstance(scene, Labels) else read_labels(scene)
    site, labels, world = truth.site, truth.boxes, truth.world
    first = labels or world
    assert first is not None
    start_ns = int(first.stamps_ns.min()) + int(since_s * 1e9) if since_s else -(2**63)
    if first.stamps_ns.max() < start_ns:
        raise InputError(f"{truth.scene} has no labels after {since_s:g} s.")

    figures: dict[str, float | None] = {}
    repeated = 0
    if labels:
        found = read_box_rows(out / DETECTIONS, "vehicle_id")
        found = found[found.stamps_ns >= start_ns]
        figures |= box_figures(labels[labels.stamps_ns >= start_ns], found, site)
        repeated += len(found) - len({*zip(found.cameras, found.stamps_ns, found.ids, strict=True)})
    if world:
        listed = read_ground_rows(out / VEHICLES, "vehicle_id", blank=math.nan)
        listed = listed[listed.stamps_ns >= start_ns]
        figures |= list_figures(world[world.stamps_ns >= start_ns], listed, site)
        repeated += len(listed) - len({*zip(listed.stamps_ns, listed.ids, strict=True)})
    return figures | {"repeated_ids": repeated}
