"""Scores a folder of results against a labelled scene."""

import math
from pathlib import Path

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.errors import InputError
from reid_ros.evaluation.box_figures import box_figures
from reid_ros.evaluation.list_figures import list_figures
from reid_ros.evaluation.tables import read_box_rows, read_ground_rows
from reid_ros.recordings.results import DETECTIONS, VEHICLES


def score(scene: Path, out: Path, since_s: float = 0.0) -> dict[str, float | None]:
    """Box figures if the scene has labels.csv, and list figures if it has world.csv."""
    site = read_cameras_file(scene / "cameras.yaml")
    labels_path, world_path = scene / "labels.csv", scene / "world.csv"
    labels = read_box_rows(labels_path, "identity") if labels_path.exists() else None
    world = read_ground_rows(world_path, "identity") if world_path.exists() else None
    first = labels or world
    if not first:
        raise InputError(f"{scene} has no labels: no rows in labels.csv or world.csv.")
    start_ns = int(first.stamps_ns.min()) + int(since_s * 1e9) if since_s else -(2**63)
    if first.stamps_ns.max() < start_ns:
        raise InputError(f"{scene} has no labels after {since_s:g} s.")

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
