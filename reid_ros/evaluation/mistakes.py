"""The worst errors of a run, each with an example."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from reid_ros.core.arrays import Ints
from reid_ros.evaluation.box_figures import verdicts
from reid_ros.evaluation.box_matching import BoxMatching


@dataclass(frozen=True)
class Mistake:
    kind: str
    count: int
    """Of the boxes, or the pairs of boxes, that it affects."""
    found_rows: list[int]
    label_rows: list[int]
    """The example: found boxes, or a label that none was found for."""


def worst_mistakes(matching: BoxMatching, per_kind: int) -> list[Mistake]:
    """The longest of each kind, the most harmful kind first."""
    labels, found, pairs = matching.labels, matching.found, matching.pairs
    ids, identities = found.ids, matching.identities
    merged, same = verdicts(matching)
    unseen = np.setdiff1d(np.flatnonzero(~labels.ignored), matching.label_of)
    cameras = np.unique(labels.cameras, return_inverse=True)[1]
    wrong, split, ghosts = pairs[merged & ~same], pairs[same & ~merged], matching.ghosts[:, None]
    switches, lasting = _switches(matching)
    mistakes = []
    for kind, examples, keys in (
        ("false_merge", wrong, np.sort(identities[wrong])),
        ("duplicate", split, identities[split[:, :1]]),
        ("id_switch", switches.repeat(lasting, 0), switches.repeat(lasting, 0)),
        ("ghost", ghosts, ids[ghosts]),
        ("missed", unseen[:, None], np.column_stack([labels.ids, cameras])[unseen]),
    ):
        groups = defaultdict[tuple[int, ...], list[list[int]]](list)
        for key, rows in zip(keys.tolist(), examples.tolist(), strict=True):
            groups[tuple(key)].append(rows)
        for group in sorted(groups.values(), key=len, reverse=True)[:per_kind]:
            middle = group[len(group) // 2]
            shown = ([], middle) if kind == "missed" else (middle, [])
            mistakes.append(Mistake(kind, len(group), *shown))
    return mistakes


def _switches(matching: BoxMatching) -> tuple[Ints, Ints]:
    """(N, 2) one camera's boxes of a vehicle before and after its id changed, and for how many
    boxes the shorter of the two ids lasted."""
    found, rows = matching.found, np.flatnonzero(matching.label_of >= 0)
    identities = matching.identities
    rows = rows[np.lexsort((found.stamps_ns[rows], found.cameras[rows], identities[rows]))]
    a, b = rows[:-1], rows[1:]
    goes_on = (identities[a] == identities[b]) & (found.cameras[a] == found.cameras[b])
    ends = np.flatnonzero(~goes_on | (found.ids[a] != found.ids[b]))
    lengths = np.diff([-1, *ends.tolist(), len(rows) - 1])
    switched = goes_on[ends]
    return np.column_stack([a, b])[ends[switched]], np.minimum(lengths[:-1], lengths[1:])[switched]
