"""Pairs of pictures from different cameras, each of one vehicle or of two."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from reid_ros.core.arrays import Bools, Ints
from reid_ros.errors import InputError
from training.data.records import Record, by_identity, codes

POSITIVE_SHARE = 0.28
"""As in the data set of Thornton and Dey."""


@dataclass(frozen=True)
class Pairs:
    rows: Ints
    """(P, 2) indices of records. The first is from the camera whose name sorts first."""
    same: Bools

    def __len__(self) -> int:
        return len(self.same)

    def __getitem__(self, chosen: Ints) -> "Pairs":
        return Pairs(self.rows[chosen], self.same[chosen])


def draw_pairs(
    records: Sequence[Record],
    count: int,
    rng: np.random.Generator,
    positive_share: float = POSITIVE_SHARE,
    simultaneous_s: float | None = None,
) -> Pairs:
    """At most `count` different pairs, in the given proportion.

    With `simultaneous_s` and stamps, pairs come from one moment, and negatives come from other
    moments only if that gives too few. A picture without a camera pairs with any other.
    """
    identities = codes(record.identity for record in records)
    cameras = codes(record.camera or record.name for record in records)

    def usable(rows: Ints, same: bool) -> Ints:
        rows = np.take_along_axis(rows, cameras[rows].argsort(1), 1)
        first, second = rows.T
        wanted = (identities[first] == identities[second]) == same
        return rng.permutation(
            np.unique(rows[wanted & (cameras[first] != cameras[second])], axis=0)
        )

    near = _simultaneous(records, simultaneous_s)
    positives = usable(_within_identities(records, count, rng) if near is None else near, True)
    negatives = usable(rng.integers(len(records), size=(20 * count, 2)), False)
    if near is not None:
        negatives = np.vstack([usable(near, False), negatives])
        negatives = negatives[np.sort(np.unique(negatives, axis=0, return_index=True)[1])]
    if not len(positives) or not len(negatives):
        lack = "two different vehicles" if len(positives) else "one vehicle"
        when = "" if near is None else f" within {simultaneous_s} s"
        raise InputError(
            f"among identities {', '.join(sorted({r.identity for r in records})[:5])} and the "
            f"like, no two cameras show {lack}{when}, so there are no pairs. Add more vehicles."
        )
    total = min(count, len(positives) / positive_share, len(negatives) / (1 - positive_share))
    positives = positives[: max(round(total * positive_share), 1)]
    negatives = negatives[: max(round(total) - len(positives), 1)]
    rows = np.vstack([positives, negatives])
    return Pairs(rows, np.arange(len(rows)) < len(positives))


def _simultaneous(records: Sequence[Record], within_s: float | None) -> Ints | None:
    stamps = np.array([record.stamp_ns for record in records if record.stamp_ns is not None])
    if within_s is None or len(stamps) < len(records):
        return None
    seconds = (stamps - stamps.min())[:, None] / 1e9
    return np.asarray(KDTree(seconds).query_pairs(within_s, output_type="ndarray"))


def _within_identities(records: Sequence[Record], count: int, rng: np.random.Generator) -> Ints:
    # The pairs of a vehicle that was filmed for minutes would not fit in memory.
    most = 2 * int(np.sqrt(count)) + 2
    groups = [rng.permutation(group)[:most] for group in by_identity(records)]
    return np.vstack([group[np.transpose(np.triu_indices(len(group), 1))] for group in groups])
