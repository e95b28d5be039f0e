"""Faults of a data set that must show before hours of training do."""

from collections.abc import Sequence
from pathlib import Path

from reid_ros.errors import InputError
from reid_ros.prefetch import prefetched
from training.data.records import Dataset, Record
from training.progress import with_bar

_NAMED_AT_MOST = 5


def check_disjoint(dataset: Dataset) -> None:
    trained = {record.identity for record in dataset.train} - {""}
    if shared := sorted(trained & {record.identity for record in dataset.test_records()}):
        raise InputError(
            f"{dataset.name}: identities on both sides of the split: {_some(shared, ', ')}. "
            "Keep each in training or in test."
        )


def check_identities(dataset: Dataset) -> None:
    if not all(record.identity for record in dataset.records()):
        raise InputError(
            f"{dataset.name} has no identities, and this recipe needs them. "
            "Give a folder for each vehicle, or a CSV file with the columns path and identity."
        )


def check_readable(records: Sequence[Record]) -> None:
    files = [record for record in records if isinstance(record.source, Path)]
    outcomes = with_bar(prefetched(_fault, files), "checking pictures", len(files))
    if faults := [fault for fault in outcomes if fault]:
        raise InputError(_some(faults, "\n"))


def _fault(record: Record) -> str | None:
    try:
        record.picture()
    except InputError as error:
        return str(error)
    return None


def _some(names: list[str], separator: str) -> str:
    more = len(names) - _NAMED_AT_MOST
    return separator.join(names[:_NAMED_AT_MOST] + ([f"and {more} more"] if more > 0 else []))
