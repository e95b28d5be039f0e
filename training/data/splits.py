"""Splits of records, drawn from a seed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reid_ros.errors import InputError
from training.data.records import Dataset, Record, Subset, by_identity

Split = tuple[list[Record], list[Record]]
"""The records that stay, and those that are held out."""

_TEST_SHARE = 0.2


def hold_out_identities(records: Sequence[Record], share: float, seed: int) -> Split:
    """Holds out at least two identities. A record without one counts as its own."""
    keys = [record.identity or record.name for record in records]
    identities = sorted(set(keys))
    count = max(round(share * len(identities)), 2)
    if len(identities) < count + 2:
        raise InputError(
            f"only {len(identities)} identities or labelled pictures are left to split, and "
            f"holding out {count} leaves too few to train on. Add more."
        )
    held = set(np.random.default_rng(seed).choice(identities, count, replace=False))
    return _parted(records, [key in held for key in keys])


def hold_out_pictures(records: Sequence[Record], seed: int) -> Split:
    """Holds out one picture of each identity that has several."""
    rng = np.random.default_rng(seed)
    held = {rng.choice(group) for group in by_identity(records) if len(group) > 1}
    return _parted(records, [index in held for index in range(len(records))])


def with_tests(dataset: Dataset, share: float = _TEST_SHARE) -> Dataset:
    """The data set, with identities held out for testing if it has no split of its own.

    They don't depend on the run's seed, so no stage is tested on what another trained on.
    """
    if dataset.tests:
        return dataset
    train, test = hold_out_identities(dataset.train, share, seed=0)
    return replace(dataset, train=train, tests={"test": Subset(test)})


def _parted(records: Sequence[Record], held: list[bool]) -> Split:
    marked = list(zip(records, held, strict=True))
    return [record for record, out in marked if not out], [record for record, out in marked if out]
