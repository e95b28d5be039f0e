"""Builds the pair data set from labelled detections, and splits it in two ways."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas
from pydantic import Field
from sklearn.model_selection import train_test_split

from reid_ros.atomic_file import atomic_file
from reid_ros.errors import InputError, unknown_name
from training import processes
from training.data.checks import check_identities, check_readable
from training.data.crops_csv import write_crops
from training.data.layouts import read_dataset
from training.data.pairs import POSITIVE_SHARE, Pairs, draw_pairs
from training.data.records import Dataset, Record
from training.data.splits import with_tests
from training.job import Job, Recipe
from training.settings import Settings
from training.tables import Table

PAPER, DISJOINT = "paper", "disjoint"


class PairSettings(Settings):
    cameras: tuple[str, ...] = ()
    """The cameras whose pictures are paired. None means all."""
    count: int = Field(default=10816, ge=20)
    """At most this many pairs."""
    positive_share: float = Field(default=POSITIVE_SHARE, gt=0, lt=1)
    """The share of pairs that show one vehicle."""
    simultaneous_s: float | None = Field(default=0.1, ge=0)
    """Stamps this close are one moment. null pairs any moments."""
    test_share: float = Field(default=0.2, gt=0, lt=1)
    """Of the pairs in the paper's split, and of the identities in the disjoint one."""
    validation_share: float = Field(default=0.05, gt=0, lt=1)
    """Of the training pairs."""


@dataclass(frozen=True)
class PairSplit:
    train: Pairs
    validation: Pairs
    test: Pairs

    def parts(self) -> dict[str, Pairs]:
        return {"train": self.train, "validation": self.validation, "test": self.test}


@dataclass(frozen=True)
class PairSet:
    dataset: Dataset
    """Split by identity, as the disjoint pairs are."""
    records: list[Record]
    """The pictures that the pairs' rows refer to."""
    splits: dict[str, PairSplit]

    def table(self) -> Table:
        rows = {
            f"{name} split, {part}": {
                "pairs": len(pairs),
                "positive share": pairs.same.mean(),
                "vehicles": len({self.records[row].identity for row in pairs.rows.flat}),
            }
            for name, split in self.splits.items()
            for part, pairs in split.parts().items()
        }
        return Table(title="Pairs", rows=rows, note=f"Data: {self.dataset.name}.")

    def write(self, path: Path, names: Sequence[str]) -> None:
        rows = [
            (name, part, names[first], names[second], int(same))
            for name, split in self.splits.items()
            for part, pairs in split.parts().items()
            for (first, second), same in zip(pairs.rows, pairs.same, strict=True)
        ]
        with atomic_file(path) as draft:
            table = pandas.DataFrame(rows, columns=["split", "part", "first", "second", "same"])
            table.to_csv(draft, index=False)


def build_pair_set(dataset: Dataset, settings: PairSettings, seed: int) -> PairSet:
    check_identities(dataset)
    dataset = with_tests(_seen_by(dataset, settings.cameras), settings.test_share)
    records, rng = dataset.records(), np.random.default_rng(seed)

    def draw(start: int, stop: int, share: float) -> Pairs:
        count = round(share * settings.count)
        pairs = draw_pairs(
            records[start:stop], count, rng, settings.positive_share, settings.simultaneous_s
        )
        return Pairs(pairs.rows + start, pairs.same)

    known, share = len(dataset.train), settings.test_share
    sides = {
        PAPER: _stratified(draw(0, len(records), 1), share, seed),
        DISJOINT: (draw(0, known, 1 - share), draw(known, len(records), share)),
    }
    used = np.unique(np.vstack([pairs.rows for side in sides.values() for pairs in side]))

    def renumbered(pairs: Pairs) -> Pairs:
        return Pairs(np.searchsorted(used, pairs.rows), pairs.same)

    splits = {}
    for name, (rest, test) in sides.items():
        train, validation = _stratified(renumbered(rest), settings.validation_share, seed)
        splits[name] = PairSplit(train, validation, renumbered(test))
    paired = [records[row] for row in used]
    check_readable(paired)
    return PairSet(dataset, paired, splits)


def _seen_by(dataset: Dataset, cameras: Sequence[str]) -> Dataset:
    known = sorted({record.camera for record in dataset.records()} - {""})
    for camera in cameras:
        if not known:
            raise InputError(f"{dataset.name} names no cameras, so none can be chosen.")
        if camera not in known:
            raise unknown_name("camera", camera, known)
    return dataset.where(lambda record: not cameras or record.camera in cameras)


def _stratified(pairs: Pairs, share: float, seed: int) -> tuple[Pairs, Pairs]:
    """Both parts have the same proportion of positives, and at least one pair of each kind."""
    rarest = min(pairs.same.sum(), (~pairs.same).sum())
    if rarest < 3:
        raise InputError(
            f"only {pairs.same.sum()} positive and {(~pairs.same).sum()} negative pairs are left "
            "to split. Add vehicles that two cameras see."
        )
    one = math.ceil(len(pairs) / rarest)
    held = min(max(round(share * len(pairs)), one), len(pairs) - one)
    rest, out = train_test_split(
        np.arange(len(pairs)), test_size=held, stratify=pairs.same, random_state=seed
    )
    return pairs[rest], pairs[out]


def _export(job: Job, settings: PairSettings) -> list[Table]:
    pair_set = build_pair_set(read_dataset(job.data), settings, job.seed)
    tested = {record.name for record in pair_set.dataset.test_records()}

    def write() -> None:
        pair_set.write(job.out / "pairs.csv", write_crops(job.out, pair_set.records, tested))

    processes.once(write)
    return [pair_set.table()]


RECIPE = Recipe("novem-pairs", "Write NOVeM's pair data set.", PairSettings(), _export)
