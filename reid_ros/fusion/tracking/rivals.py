"""Each candidate pair's rivals: other tracks for its box, and other boxes for its track."""

import math

import numpy as np
from numpy.typing import NDArray

from reid_ros.core.arrays import Floats, Floats32, Records
from reid_ros.fusion.compiled import compiled, inlined
from reid_ros.fusion.tracking.candidates import Pairs
from reid_ros.fusion.tracking.store import CURRENT, Store

WIDTH = 9
_NONE, _SURE = -8.0, 12.0
# The columns.
_OWN_LOGIT, _TRACK, _BOX, _FREE_TRACK, _FREE_BOX, _COMPANION, _HOME, _OURS, _THEIRS = range(WIDTH)


def rivals(store: Store, boxes: Records, pairs: Pairs, logits: Floats32, reports: int) -> Floats32:
    """(pairs, WIDTH) from each pair's log-odds by itself.

    The best rival of each kind is given twice: as it is, and less what its own rivals claim.
    """
    out = np.full((len(logits), WIDTH), _NONE, np.float32)
    best = np.full((2, len(store.tracks), reports, 2), _NONE)
    _fill(store, boxes, pairs, logits, out, best, np.empty(len(logits)))
    return out


@compiled
def _fill(
    store: Store,
    boxes: Records,
    pairs: Pairs,
    logits: Floats32,
    out: Floats32,
    best: Floats,
    values: Floats,
) -> None:
    for pair in range(len(out)):
        index = pairs.boxes[pair]
        # A track that was started for this very box is no explanation of it.
        newborn = pair == pairs.starts[index] and not store.tracks[pairs.tracks[pair]].hits
        values[pair] = _NONE if newborn else min(max(logits[pair], _NONE), _SURE)
        out[pair, _OWN_LOGIT], out[pair, _HOME] = values[pair], values[pairs.starts[index]]
        # How well the box's camera has agreed with others lately, and the best of the track's.
        ours, theirs = boxes[index].camera, 0.0
        for camera in range(len(store.cameras)):
            if camera != ours and store.sight[pairs.tracks[pair], camera] == CURRENT:
                theirs = max(theirs, store.cameras[camera].agreement)
        out[pair, _OURS], out[pair, _THEIRS] = (
            10 * store.cameras[ours].agreement - 5,
            10 * theirs - 5,
        )
    for free in range(2):
        track_column, box_column = (_FREE_TRACK, _FREE_BOX) if free else (_TRACK, _BOX)
        for pair in range(len(out)):
            top = best[free, pairs.tracks[pair], boxes[pairs.boxes[pair]].report]
            claim = _less(values[pair], out[pair, _TRACK]) if free else values[pair]
            top[0], top[1] = max(top[0], claim), max(top[1], min(top[0], claim))
        for pair in range(len(out)):
            top = best[free, pairs.tracks[pair], boxes[pairs.boxes[pair]].report]
            claim = _less(values[pair], out[pair, _TRACK]) if free else values[pair]
            out[pair, box_column] = top[1] if claim >= top[0] else top[0]
        for pair in range(len(out)):
            index = pairs.boxes[pair]
            for other in range(pairs.starts[index], pairs.starts[index + 1]):
                if other == pair or values[other] <= _NONE:
                    continue
                claim = _less(values[other], out[other, _BOX]) if free else values[other]
                if _exclusive(store, pairs.tracks[pair], pairs.tracks[other]):
                    out[pair, track_column] = max(out[pair, track_column], claim)
                elif free and other != pairs.starts[index]:
                    out[pair, _COMPANION] = max(out[pair, _COMPANION], claim)


@inlined
def _less(logit: float, rival: float) -> float:
    return max(logit - math.log1p(math.exp(rival)), _NONE) if logit > _NONE else _NONE


@inlined
def _exclusive(store: Store, a: int, b: int) -> bool:
    """Whether they are known to differ: one image shows both, or both were lost unmerged."""
    if not (store.tracks[a].watchers or store.tracks[b].watchers):
        return True
    return in_one_image(store.sight, a, b)


@inlined
def in_one_image(sight: NDArray[np.int8], a: int, b: int) -> bool:
    for camera in range(sight.shape[1]):
        if sight[a, camera] == CURRENT and sight[b, camera] == CURRENT:
            return True
    return False
