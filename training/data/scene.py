"""Cuts the labelled vehicles out of a scene: a folder with bag/ and labels.csv."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from reid_ros.errors import InputError
from reid_ros.models.preprocessing import cut_out
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.csv_table import read_csv
from training.data.records import Dataset, Record

LABELS = "labels.csv"


def read_scene(folder: Path) -> Dataset:
    """Every box that isn't ignored. `Record.source` is the crop itself."""
    table = read_csv(folder / LABELS, ("stamp_ns", "camera", "identity", "x", "y", "w", "h"))
    if not (folder / "bag").exists():
        raise InputError(f"{folder} has {LABELS} but no bag/, so there are no pictures to cut.")
    boxes = table.numbers("x", "y", "w", "h")
    kept = np.ones(len(table), bool)
    if "ignore" in table:
        kept = table.numbers("ignore", blank=0)[:, 0] == 0
    for column, name in ((2, "w"), (3, "h")):
        table.refuse(name, kept & (boxes[:, column] <= 0), "must be positive")
    identities, cameras = table.text("identity"), table.text("camera")
    stamps = table.integers("stamp_ns").tolist()
    rows_of = defaultdict(list)
    for row in np.flatnonzero(kept):
        rows_of[cameras[row], stamps[row]].append(row)
    records = []
    for frame in Bag(folder / "bag").frames():
        if rows := rows_of.pop((frame.camera, frame.stamp_ns), None):
            for row, crop in zip(rows, cut_out(frame.picture(), boxes[rows]), strict=True):
                name = f"{frame.camera}/{frame.stamp_ns}/{identities[row]}"
                records.append(
                    Record(name, crop.copy(), identities[row], frame.camera, frame.stamp_ns)
                )
    for (camera, stamp_ns), rows in rows_of.items():
        raise InputError(
            f"{table.path}, line {table.lines[rows[0]]}: "
            f"the bag has no picture from '{camera}' with stamp {stamp_ns}."
        )
    return Dataset(folder.resolve().name, records)
