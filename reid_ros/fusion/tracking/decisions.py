"""From the candidate pairs' log-odds to each box's track, and the tracks that are one."""

import math
from typing import NamedTuple

import numpy as np

from reid_ros.core.arrays import Floats32, Ints, Records
from reid_ros.fusion.compiled import compiled, inlined
from reid_ros.fusion.constants import MERGE_GATE_SIGMAS, SPLIT_GATE_SIGMAS
from reid_ros.fusion.tracking.candidates import Pairs, compatible
from reid_ros.fusion.tracking.merging import absorb
from reid_ros.fusion.tracking.rivals import in_one_image
from reid_ros.fusion.tracking.store import CURRENT, SEEN, Store

# Giving a lost track's id to another road user hides nobody, so it needs less than a merge.
RESUME_LOG_ODDS = 0.4
# A new track first shows which way it goes, unless it is surely one that has only just been lost.
_HASTY_LOG_ODDS, _HASTY_S, _JUST_LOST_S = 3.0, 0.4, 0.35
_MERGED = "kept", "gone", "kept_serial", "gone_serial", "kept_id", "gone_id"
MERGE = np.dtype([*((name, "i8") for name in _MERGED), ("log_odds", "f8")])


class Decisions(NamedTuple):
    owners: Ints
    """The row of each box's track. -1 where it has left its own and found no other."""
    chosen: Ints
    """The pair that put each box there."""
    merges: Records
    splits: int


@compiled
def gate(logits: Floats32, pairs: Pairs, consensus: Records, tracks: Records) -> None:
    """Far from the other cameras' boxes, no other evidence may keep a merge, or make one.

    Of a track's own boxes, that which has strayed further from its prediction goes.
    """
    for pair in range(len(logits)):
        agreed, fix, state = consensus[pair], pairs.fixes[pair], tracks[pairs.tracks[pair]].state
        own = pair == pairs.starts[pairs.boxes[pair]]
        most = SPLIT_GATE_SIGMAS if own else MERGE_GATE_SIGMAS
        if agreed.sigmas > most:
            east, north = fix.position[0] - state[0], fix.position[1] - state[1]
            others = math.hypot(east - agreed.offset[0], north - agreed.offset[1])
            if not own or math.hypot(east, north) > others:
                logits[pair] = min(logits[pair], most - agreed.sigmas)


def decide(
    store: Store, boxes: Records, pairs: Pairs, logits: Floats32, merge_log_odds: float
) -> Decisions:
    """Boxes leave the tracks that they probably don't show. Then the likeliest pairs join first.

    The store's views and tracks follow. An absorbed track's row is left to be freed.
    """
    chosen = pairs.starts[:-1].copy()
    eager = np.flatnonzero(logits > min(RESUME_LOG_ODDS, merge_log_odds))
    owners, merges = pairs.tracks[chosen], np.zeros(len(eager), MERGE)
    order, holders = eager[np.argsort(-logits[eager], kind="stable")], np.arange(len(store.tracks))
    count, splits = _decide(
        store, boxes, pairs, logits, merge_log_odds, order, owners, chosen, holders, merges
    )
    return Decisions(owners, chosen, merges[:count], splits)


@compiled
def _decide(
    store: Store,
    boxes: Records,
    pairs: Pairs,
    logits: Floats32,
    merge_log_odds: float,
    order: Ints,
    owners: Ints,
    chosen: Ints,
    holders: Ints,
    merges: Records,
) -> tuple[int, int]:
    """`holders` has, for each row, the row that holds its track after the merges so far."""
    count = splits = 0
    for index in range(len(boxes)):
        box, row = boxes[index], owners[index]
        track, barred = store.tracks[row], store.cameras[box.camera].barred
        if (
            track.hits
            and not box.carrier
            and (logits[chosen[index]] < 0 or (barred and track.watchers > 1))
        ):
            store.sight[row, box.camera], store.tracklets[box.camera, row] = SEEN, 0
            owners[index] = -1
            track.watchers -= 1
            splits += 1
    for pair in order:
        index, row = pairs.boxes[pair], holders[pairs.tracks[pair]]
        box, track = boxes[index], store.tracks[row]
        own = holders[owners[index]] if owners[index] >= 0 else -1
        if own == row or pair == pairs.starts[index] or store.sight[row, box.camera] == CURRENT:
            continue
        if track.watchers and (logits[pair] < merge_log_odds or _barred(store, row, box.camera)):
            continue
        young = own >= 0 and box.time_s - store.tracks[own].first_s < _HASTY_S
        just_lost = box.time_s - track.last_s < _JUST_LOST_S + store.cameras[box.camera].period_s
        if young and not (track.watchers or (just_lost and logits[pair] > _HASTY_LOG_ODDS)):
            continue
        if own < 0:
            store.sight[row, box.camera], owners[index], chosen[index] = CURRENT, row, pair
            track.watchers += 1
        elif (
            compatible(store.tracks[own], track)
            and not in_one_image(store.sight, own, row)
            and _mean_logit(pairs, logits, owners, holders, own, row) > 0
        ):
            absorb(store, own, row, merges[count])
            for other in range(len(holders)):
                if holders[other] == merges[count].gone:
                    holders[other] = merges[count].kept
            chosen[index], merges[count].log_odds = pair, logits[pair]
            count += 1
    for index in range(len(boxes)):
        if owners[index] >= 0:
            owners[index] = holders[owners[index]]
    return count, splits


@inlined
def _barred(store: Store, row: int, camera: int) -> bool:
    """Whether that camera, or one that sees the track, is kept from the others."""
    for other in range(len(store.cameras)):
        if store.cameras[other].barred and (other == camera or store.sight[row, other] == CURRENT):
            return True
    return False


@inlined
def _mean_logit(
    pairs: Pairs, logits: Floats32, owners: Ints, holders: Ints, a: int, b: int
) -> float:
    """Of the boxes of each of two tracks with the other."""
    total, count = 0.0, 0
    for index in range(len(owners)):
        own = holders[owners[index]] if owners[index] >= 0 else -1
        if own in (a, b):
            for pair in range(pairs.starts[index] + 1, pairs.starts[index + 1]):
                if holders[pairs.tracks[pair]] == a + b - own:
                    total, count = total + logits[pair], count + 1
    return total / max(count, 1)
