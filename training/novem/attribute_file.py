"""Reads vehicles' attributes from a CSV file, as any recognition service may give them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from reid_ros.core.arrays import Floats32
from reid_ros.errors import InputError
from reid_ros.recordings.csv_table import read_csv
from training.data.crops_csv import label_cells, picture_names, spelt
from training.data.records import ATTRIBUTES, Classes, Dataset, Record, Subset


@dataclass(frozen=True)
class AttributeFile:
    path: Path
    answers: dict[str, dict[str, tuple[str, float]]]
    """For each picture's name and each attribute, the value and its confidence."""

    def labelling(self, dataset: Dataset) -> Dataset:
        """The data set with the file's values as its labels."""

        def labelled(records: list[Record]) -> list[Record]:
            return [replace(record, labels=self._labels(record)) for record in records]

        tests = {"test": Subset(labelled(dataset.test_records()))}
        return replace(dataset, train=labelled(dataset.train), tests=tests)

    def descriptors(self, records: Sequence[Record], classes: Classes) -> Floats32:
        """(N, all classes) each confidence in its value's place, as the heads lay them out."""
        places = [(name, value) for name, values in classes.items() for value in values]
        column_of = {place: column for column, place in enumerate(places)}
        descriptors = np.zeros((len(records), len(places)), np.float32)
        for row, record in zip(descriptors, records, strict=True):
            if record.name not in self.answers:
                raise InputError(f"{self.path} has no row whose path is {record.name}.")
            for name, (value, confidence) in self.answers[record.name].items():
                if name in classes:
                    row[column_of[name, value]] = confidence
        return descriptors

    def _labels(self, record: Record) -> dict[str, str]:
        return {name: value for name, (value, _) in self.answers.get(record.name, {}).items()}


def read_attribute_file(path: Path) -> AttributeFile:
    """`path`, any of the attributes, and for each a `<attribute>_confidence` if it isn't 1."""
    table = read_csv(path, ["path"])
    names = picture_names(table)
    answers: dict[str, dict[str, tuple[str, float]]] = {name: {} for name in names}
    for attribute in ATTRIBUTES:
        confidences = np.ones(len(table))
        if column := spelt(table, f"{attribute}_confidence"):
            confidences = table.numbers(column, blank=1.0)[:, 0]
            table.refuse(column, (confidences < 0) | (confidences > 1), "must be from 0 to 1")
        for name, value, confidence in zip(
            names, label_cells(table, attribute), confidences, strict=True
        ):
            if value:
                answers[name][attribute] = value, float(confidence)
    return AttributeFile(path, answers)
