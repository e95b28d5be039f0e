"""The one record type behind all readers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from reid_ros.core.arrays import Ints, Pixels
from reid_ros.matching.picture_files import read_picture
from reid_ros.models.preprocessing import cut_out

ATTRIBUTES = ("type", "colour", "make", "model")
Classes = dict[str, list[str]]
"""Each attribute's values."""
Box = tuple[float, float, float, float]
"""x, y, width and height, in pixels."""


@dataclass(frozen=True, eq=False)
class Record:
    """One picture of one vehicle. What isn't known is empty."""

    name: str
    """Unique in its data set: the picture's path from the data set's folder, if it has one."""
    source: Path | Pixels
    identity: str = ""
    camera: str = ""
    stamp_ns: int | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    """Any of ATTRIBUTES, and the viewpoint."""
    windshields: tuple[Box, ...] = ()
    part: Box | None = None
    """The part of the source that is meant, if not all of it."""
    model_labelled: bool = False
    """The labels are a model's proposals that nobody has checked."""

    def picture(self) -> Pixels:
        whole = read_picture(self.source) if isinstance(self.source, Path) else self.source
        return cut_out(whole, np.array([self.part]))[0] if self.part else whole


@dataclass(frozen=True)
class Subset:
    """Pictures to test on."""

    records: list[Record]
    queries: list[Record] = field(default_factory=list)
    """If the data set fixes its queries, `records` is their gallery. If not, both are drawn."""


@dataclass(frozen=True)
class Dataset:
    name: str
    train: list[Record]
    """Everything, if the data set has no split of its own."""
    tests: dict[str, Subset] = field(default_factory=dict)

    def test_records(self) -> list[Record]:
        """Each once, though subsets may overlap."""
        parts = (subset.records + subset.queries for subset in self.tests.values())
        return list({record.name: record for part in parts for record in part}.values())

    def records(self) -> list[Record]:
        return self.train + self.test_records()

    def where(self, wanted: Callable[[Record], bool]) -> "Dataset":
        """Only the wanted records. Test subsets become one."""
        test = list(filter(wanted, self.test_records()))
        tests = {"test": Subset(test)} if test else {}
        return Dataset(self.name, list(filter(wanted, self.train)), tests)


def codes(names: Iterable[str]) -> Ints:
    """(N,) numbers from 0, the same for the same name, in the names' sorted order."""
    return np.unique(list(names), return_inverse=True)[1].astype(np.int64)


def by_identity(records: Sequence[Record]) -> list[Ints]:
    """The indices of each identity's records."""
    groups = defaultdict(list)
    for index, record in enumerate(records):
        groups[record.identity].append(index)
    return [np.array(indices) for indices in groups.values()]
