"""Checks the rows of a CSV of boxes, and keeps count of those that are skipped."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from reid_ros.core.arrays import Bools, Ints
from reid_ros.errors import InputError, unknown_name
from reid_ros.labels import CAR, LABELS, MOTORCYCLE, PEDESTRIAN, coco_name, label_of_class
from reid_ros.recordings.camera_clocks import UNKNOWN_CAMERA, CameraClocks
from reid_ros.recordings.csv_table import CsvTable
from reid_ros.recordings.external_sort import Rows

BOX = ("x", "y", "w", "h")
COLUMNS = ("stamp_ns", "camera", *BOX, "score", "label")
SKIPPED = -1
"""The label of a row that only shows that its image was taken."""
_ROW = np.dtype(
    [
        ("time_ns", np.int64),
        ("box", float, len(BOX)),
        ("score", float),
        ("camera", np.int16),
        ("label", np.int8),
    ]
)
_NAMED_CLASSES = 10


class BoxRowReader:
    def __init__(self, clocks: CameraClocks) -> None:
        self.skipped = 0
        self.has_riders = False
        """Whether people are called as by detectors that give a rider a box of their own."""
        self._clocks = clocks
        self._first_skipped_line = self._without_area = 0
        self._other_classes: list[str] = []
        self._numbered: Counter[int] = Counter()

    def rows_of(self, table: CsvTable) -> Rows:
        rows = np.empty(len(table), _ROW)
        rows["camera"], rows["time_ns"] = self._clocks.read(table)
        for row in np.flatnonzero(rows["camera"] == UNKNOWN_CAMERA)[:1]:
            error = unknown_name("camera", table.columns["camera"][row], self._clocks.names)
            raise InputError(
                f"{table.path}, line {table.lines[row]}: the cameras file lacks a camera: {error}"
            )
        rows["box"] = boxes = table.numbers(*BOX)
        for column, name in ((2, "w"), (3, "h")):
            table.refuse(name, boxes[:, column] < 0, "must be above 0")
        rows["score"] = scores = table.numbers("score")[:, 0]
        table.refuse("score", (scores < 0) | (scores > 1), "must lie between 0 and 1")
        flat = (boxes[:, 2:] == 0).any(axis=1)
        rows["label"] = np.where(flat, SKIPPED, self._labels(table))
        self._count(table, rows["label"] == SKIPPED, flat)
        return rows

    def skipping(self) -> str:
        """Which rows were skipped, and why."""
        return (
            f"skipped {_rows(self.skipped)}, the first on line {self._first_skipped_line}: "
            f"{', and '.join(self._causes())}."
        )

    @property
    def counts_from_one(self) -> bool:
        """Where COCO is counted from 1, its cars have the number of the motorcycles."""
        return self._numbered[MOTORCYCLE] > self._numbered[CAR]

    def _labels(self, table: CsvTable) -> Ints:
        names, labels = table.text("label"), {}
        for name, count in Counter(names).items():
            if "\n" in name:
                line = table.lines[names.index(name)] - name.count("\n")
                raise InputError(f"{table.path}, line {line}: the label's quote is not closed.")
            label = label_of_class(name)
            labels[name] = SKIPPED if label is None else label
            if coco_name(name):
                self._numbered[labels[name]] += count
            self.has_riders |= label == PEDESTRIAN and name.lower() != LABELS[PEDESTRIAN]
        others = {name for name, label in labels.items() if label == SKIPPED}
        self._other_classes = sorted(others.union(self._other_classes))[: _NAMED_CLASSES + 1]
        return np.array([labels[name] for name in names])

    def _count(self, table: CsvTable, skipped: Bools, flat: Bools) -> None:
        if skipped.any() and not self.skipped:
            self._first_skipped_line = table.lines[skipped.argmax()]
        self.skipped += int(skipped.sum())
        self._without_area += int(flat.sum())

    def _causes(self) -> Iterator[str]:
        if self._without_area:
            yield f"{self._without_area} with a w or h of 0"
        if count := self.skipped - self._without_area:
            names = ", ".join(map(repr, self._other_classes[:_NAMED_CLASSES]))
            more = " and more" if len(self._other_classes) > _NAMED_CLASSES else ""
            yield f"{count} whose class ({names}{more}) is none of {', '.join(LABELS)}"


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count} rows"
