"""Which tracks were one road user, and which were none."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from reid_ros.core.arrays import Floats, Ints, Records
from reid_ros.core.table import Table

# Of the smaller track's boxes. Two that share more images than this were different road users.
_DOUBLE_BOXES = 0.3
_GLIMPSE_S = 0.65


@dataclass(frozen=True)
class Boxes(Table):
    """Every box of some moments, listed or not."""

    moments: Ints
    images: Ints
    times_s: Floats
    serials: Ints
    """Of their tracks at that time."""
    ids: Ints
    """Of those tracks, or 0."""
    existence: Floats
    others: Ints
    other_log_odds: Floats


class _Groups:
    def __init__(self, boxes: Boxes) -> None:
        self._parents: dict[int, int] = {}
        self._images = defaultdict[int, set[int]](set)
        for serial, image in zip(boxes.serials.tolist(), boxes.images.tolist(), strict=True):
            self._images[serial].add(image)

    def root(self, serial: int) -> int:
        while serial in self._parents:
            serial = self._parents[serial]
        return serial

    def join(self, a: int, b: int, shared: float) -> None:
        """Unless they are together in more than that share of the smaller one's images."""
        small, large = sorted((self.root(a), self.root(b)), key=lambda r: len(self._images[r]))
        ours, theirs = self._images[small], self._images[large]
        if small != large and len(ours & theirs) <= shared * len(ours):
            theirs |= self._images.pop(small)
            self._parents[small] = large

    def roots(self, serials: Ints) -> Ints:
        distinct, places = np.unique(serials, return_inverse=True)
        return np.array([self.root(serial) for serial in distinct.tolist()], np.int64)[places]


def final_ids(
    boxes: Boxes, merges: Records, settled: dict[int, int], span_s: tuple[float, float]
) -> Ints:
    """For each box, the lowest id that its road user ever had. 0 for a ghost.

    `settled` has the ids that some tracks have been given already. What is seen at either end of
    `span_s` may go on beyond it.
    """
    groups, by_id = _Groups(boxes), dict[int, int]()
    for serial, id_ in settled.items():
        groups.join(by_id.setdefault(id_, serial), serial, 1)
    for kept, gone in merges[["kept_serial", "gone_serial"]].tolist():
        groups.join(kept, gone, _DOUBLE_BOXES)
    for a, b in _probably_one(boxes, groups):
        groups.join(a, b, 0)

    members = np.unique(groups.roots(boxes.serials), return_inverse=True)[1]
    serials, places = np.unique(boxes.serials, return_inverse=True)
    given = np.array([settled.get(serial, 0) for serial in serials.tolist()], np.int64)[places]
    never, count = np.iinfo(np.int64).max, members.max(initial=-1) + 1
    live, kept = np.full((2, count), never)
    np.minimum.at(live, members[boxes.ids > 0], boxes.ids[boxes.ids > 0])
    np.minimum.at(kept, members[given > 0], given[given > 0])
    first, last = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(first, members, boxes.times_s)
    np.maximum.at(last, members, boxes.times_s)
    real = np.bincount(members, boxes.existence - 0.5, count) > 0
    real &= (last - first > _GLIMPSE_S) | (first <= span_s[0]) | (last >= span_s[1])
    ids = np.where(kept < never, kept, np.where(real & (live < never), live, 0))
    return np.asarray(ids[members])


def _probably_one(boxes: Boxes, groups: _Groups) -> list[tuple[int, int]]:
    """The pairs that were never sure enough to merge, the likeliest first."""
    named = boxes[boxes.others > 0]
    ours, theirs = groups.roots(named.serials), groups.roots(named.others)
    pairs, which = np.unique(np.sort([ours, theirs], axis=0), axis=1, return_inverse=True)
    votes = np.bincount(which.ravel(), np.tanh(named.other_log_odds / 2))
    return [(a, b) for a, b in pairs.T[np.argsort(-votes)[: np.count_nonzero(votes > 0)]].tolist()]
