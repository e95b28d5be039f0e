"""The one split of identities that all stages share, so that none is scored on another's own."""

from dataclasses import dataclass
from pathlib import Path

from reid_ros.errors import InputError
from training.data.checks import check_identities
from training.data.layouts import read_dataset
from training.data.records import Dataset, Record, by_identity
from training.data.splits import hold_out_identities, with_tests

_VALIDATION_SHARE = 1112 / 13164


@dataclass(frozen=True)
class Identities:
    dataset: Dataset
    train: list[Record]
    validation: list[Record]


def read_identities(path: Path) -> Identities:
    dataset = read_dataset(path)
    check_identities(dataset)
    dataset = with_tests(dataset)
    train, validation = hold_out_identities(dataset.train, _VALIDATION_SHARE, seed=0)
    check_matchable(validation, "validation")
    for name, subset in dataset.tests.items():
        check_matchable(subset.records + subset.queries, name)
    return Identities(dataset, train, validation)


def check_matchable(records: list[Record], part: str) -> None:
    if all(len(group) < 2 for group in by_identity(records)):
        examples = ", ".join(record.identity for record in records[:5]) or "there are none"
        raise InputError(
            f"none of the {part} identities ({examples}) has two pictures, "
            "so there is nothing to match. Add pictures."
        )
