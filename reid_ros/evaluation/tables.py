"""Reads labels and results."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from reid_ros.core.arrays import Bools, Floats, Ints
from reid_ros.core.table import Table
from reid_ros.fusion.moment import Moment
from reid_ros.recordings.boxes_csv import boxes_of
from reid_ros.recordings.csv_table import CsvTable, read_csv
from reid_ros.recordings.results import from_cell


@dataclass(frozen=True)
class BoxRows(Table):
    stamps_ns: Ints
    cameras: NDArray[np.str_]
    ids: Ints
    """Numbered from 0, whatever the file calls them."""
    boxes: Floats
    ignored: Bools

    @staticmethod
    def of(moment: Moment) -> "BoxRows":
        seen = moment.observations
        cameras, ignored = np.array(moment.cameras, str)[seen.cameras], np.zeros(len(seen), bool)
        return BoxRows(seen.stamps_ns, cameras, seen.vehicle_ids, seen.boxes, ignored)


@dataclass(frozen=True)
class GroundRows(Table):
    stamps_ns: Ints
    ids: Ints
    positions: Floats
    """NaN where no calibration was known."""
    velocities: Floats
    ignored: Bools


def read_box_rows(path: Path, id_column: str) -> BoxRows:
    table = read_csv(path, ("stamp_ns", "camera", id_column, "x", "y", "w", "h"))
    cameras = np.array([from_cell(name) for name in table.text("camera")], str)
    stamps = table.integers("stamp_ns")
    return BoxRows(stamps, cameras, _ids(table, id_column), boxes_of(table), _ignored(table))


def read_ground_rows(path: Path, id_column: str, blank: float | None = None) -> GroundRows:
    table = read_csv(path, ("stamp_ns", id_column, "x", "y"))
    moving = "vx" in table and "vy" in table
    return GroundRows(
        table.integers("stamp_ns"),
        _ids(table, id_column),
        table.numbers("x", "y", blank=blank),
        table.numbers("vx", "vy", blank=0.0) if moving else np.zeros((len(table), 2)),
        _ignored(table),
    )


def rows_by(keys: Ints) -> dict[int, Ints]:
    """The rows of each value, in rising order of the values."""
    order = np.argsort(keys, kind="stable")
    values, starts = np.unique(keys[order], return_index=True)
    return dict(zip(values.tolist(), np.split(order, starts[1:]), strict=False))


def nearest(stamps: Ints, stamp: int, tolerance: float) -> int | None:
    """Of rising `stamps`, the earliest of the nearest, unless it is too far off."""
    slot = int(np.searchsorted(stamps, stamp))
    around: list[int] = stamps[max(slot - 1, 0) : slot + 1].tolist()
    best = min(around, key=lambda other: abs(other - stamp), default=None)
    return best if best is not None and abs(best - stamp) <= tolerance else None


def _ids(table: CsvTable, column: str) -> Ints:
    return np.unique(np.array(table.text(column), str), return_inverse=True)[1]


def _ignored(table: CsvTable) -> Bools:
    if "ignore" not in table:
        return np.zeros(len(table), bool)
    flags = table.numbers("ignore")[:, 0]
    table.refuse("ignore", (flags != 0) & (flags != 1), "must be 0 or 1")
    ignored: Bools = flags == 1
    return ignored
