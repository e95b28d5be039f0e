"""Candidate pairs: each box with its own track, and with the few others that it may show."""

import math
from typing import NamedTuple

import numpy as np

from reid_ros.core.arrays import Bools, Floats, Ints, Record, Records
from reid_ros.fusion import constants as c
from reid_ros.fusion.compiled import compiled, inlined
from reid_ros.fusion.localization import locate
from reid_ros.fusion.matrices import chi_squared
from reid_ros.fusion.tracking.store import CURRENT, Store
from reid_ros.labels import PEDESTRIAN

# Tracks are ranked in three lists: those nearby, those lost far away, and those with no place.
_NEAR, _FAR, _ANYWHERE = range(3)
_KEPT = (5, 4, 48)
_KEPT_IF_SETTLED, _KEPT_IF_DESCRIBED = 2, 12
_GATE_CHI2, _GATE_M, _GATE_SIDES = 16.0, 12.0, 4.0
_SLACK_M = 10.0


class Pairs(NamedTuple):
    """By box. A box's first pair is with its own track."""

    boxes: Ints
    tracks: Ints
    starts: Ints
    """Box i has the pairs from `starts[i]` to `starts[i + 1]`."""
    fixes: Records
    """Of the box, if it shows a road user of that track's shape. They are corrected."""


def candidates(
    store: Store,
    boxes: Records,
    lines: Records,
    owners: Ints,
    fixes: Records,
    described: tuple[Bools, Bools],
    by_position: bool,
    now_s: float,
) -> Pairs:
    """`described` says which boxes and which tracks have descriptors."""
    room = 1 + _KEPT[_NEAR] + _KEPT_IF_DESCRIBED + _KEPT[_ANYWHERE]
    tracks, starts = np.empty(len(boxes) * room, np.int64), np.zeros(len(boxes) + 1, np.int64)
    ranks = np.empty((3, max(_KEPT), 2))
    alive = np.flatnonzero(store.tracks["serial"])
    _pair(
        store,
        alive,
        np.empty((len(alive), 3)),
        boxes,
        owners,
        fixes,
        *described,
        by_position,
        now_s,
        tracks,
        starts,
        ranks,
    )
    rows, tracks = np.repeat(np.arange(len(boxes)), starts[1:] - starts[:-1]), tracks[: starts[-1]]
    pairs = Pairs(rows, tracks, starts, locate(lines, rows, store.shapes, tracks))
    _correct(store.tracks, store.cameras, boxes, pairs)
    return pairs


@compiled
def _pair(
    store: Store,
    alive: Ints,
    reaches: Floats,
    boxes: Records,
    owners: Ints,
    fixes: Records,
    box_described: Bools,
    track_described: Bools,
    by_position: bool,
    now_s: float,
    tracks: Ints,
    starts: Ints,
    ranks: Floats,
) -> None:
    # Most tracks are ruled out by `reaches`: their place, and the squared distance that they allow.
    for number in range(len(alive)):
        track, length = store.tracks[alive[number]], store.shapes[alive[number]].size[0]
        spread = (
            (track.hits > 0) * (track.covariance[0, 0] + track.covariance[1, 1])
            + 1
            + (length / 5) ** 2
        )
        reaches[number, 0], reaches[number, 1] = track.state[0], track.state[1]
        reaches[number, 2] = _GATE_CHI2 * spread if track.located and track.watchers else np.inf
    for index in range(len(boxes)):
        box, fix, own = boxes[index], fixes[index], store.tracks[owners[index]]
        x, y = fix.position[0] + box.shift[0], fix.position[1] + box.shift[1]
        placed, new = by_position and math.isfinite(x + y), now_s - own.first_s < c.NEWCOMER_S
        near = _KEPT_IF_SETTLED if own.watchers > 1 and not new else _KEPT[_NEAR]
        far = _KEPT_IF_DESCRIBED if box_described[index] else _KEPT[_FAR]
        for kind in range(3):
            for rank in range(_KEPT[_ANYWHERE]):
                ranks[kind, rank, 0] = np.inf
        reach = _GATE_CHI2 * (fix.covariance[0] + fix.covariance[2]) + _GATE_M**2
        for number in range(len(alive)):
            apart = (x - reaches[number, 0]) ** 2 + (y - reaches[number, 1]) ** 2
            if placed and apart > reach + reaches[number, 2]:
                continue
            row = alive[number]
            track = store.tracks[row]
            gone_s = 0.0 if track.watchers else now_s - track.last_s
            if (
                row == owners[index]
                or not compatible(own, track)
                or (gone_s > c.BLINK_S and not new)
            ):
                continue
            if placed and track.located:
                cost = _ground_cost(track, store.shapes[row].size[0], fix, x, y, box.time_s - now_s)
                if gone_s > c.BLINK_S:
                    _rank(ranks[_FAR], far, row, _lost_cost(track, x, y, gone_s))
                else:
                    _rank(ranks[_NEAR], near, row, cost)
                continue
            seen = store.sight[row, box.camera]
            cost = _image_cost(store.views[row, box.camera], box) if seen else np.inf
            if cost < _GATE_SIDES:
                _rank(ranks[_NEAR], near, row, cost + gone_s)
            elif box_described[index] and track_described[row] and seen != CURRENT:
                _rank(ranks[_ANYWHERE], _KEPT[_ANYWHERE], row, gone_s)
        end = starts[index]
        tracks[end] = owners[index]
        for kind in range(3):
            for rank in range(_KEPT[_ANYWHERE]):
                if ranks[kind, rank, 0] == np.inf:
                    break
                end += 1
                tracks[end] = int(ranks[kind, rank, 1])
        starts[index + 1] = end + 1


@inlined
def compatible(a: Record, b: Record) -> bool:
    """A person is never a vehicle, and two cameras' vehicles are never one."""
    alike = (a.label == PEDESTRIAN) == (b.label == PEDESTRIAN)
    return alike and not (a.carrier and b.carrier)


@inlined
def _ground_cost(
    track: Record, length: float, fix: Record, x: float, y: float, lag_s: float
) -> float:
    east = x - track.state[0] - lag_s * track.state[2]
    north = y - track.state[1] - lag_s * track.state[3]
    p, known, floor = track.covariance, 1.0 if track.hits else 0.0, 1 + (length / 5) ** 2
    xx, yy = (
        fix.covariance[0] + known * p[0, 0] + floor,
        fix.covariance[2] + known * p[1, 1] + floor,
    )
    xy = fix.covariance[1] + known * p[0, 1]
    chi2 = chi_squared(east, north, xx, xy, yy)
    if chi2 < _GATE_CHI2 or east * east + north * north < _GATE_M**2:
        return chi2 + math.log(xx * yy - xy * xy)
    return np.inf


@inlined
def _lost_cost(track: Record, x: float, y: float, gone_s: float) -> float:
    """It has gone on much as it went, or it waits where it was."""
    east, north = x - track.last_place[0], y - track.last_place[1]
    apart2, speed = east * east + north * north, math.hypot(track.state[2], track.state[3])
    reach_m = _SLACK_M + track.moved * c.TOP_SPEEDS_MPS[track.label] * gone_s
    if not track.id or apart2 > reach_m**2:
        return np.inf
    missed2 = (east - gone_s * track.state[2]) ** 2 + (north - gone_s * track.state[3]) ** 2
    going: float = (3 + (1 + speed / 3) * gone_s) ** 2
    waiting: float = (2 + speed) ** 2
    cost: float = min(
        missed2 / going + 2 * math.log(going), apart2 / waiting + 2 * math.log(waiting) + speed
    )
    return cost


@inlined
def _image_cost(view: Record, box: Record) -> float:
    """How far it is from the view's latest box, in their sides."""
    if not view.boxes:
        return np.inf
    across = (box.box[0] + box.box[2] / 2 - view.box[0]) / max(box.box[2], view.box[2])
    return math.hypot(
        across, (box.box[1] + box.box[3] / 2 - view.box[1]) / max(box.box[3], view.box[3])
    )


@inlined
def _rank(ranks: Floats, kept: int, row: int, cost: float) -> None:
    """Keeps the cheapest, in order."""
    rank = kept - 1
    if cost < ranks[rank, 0]:
        while rank and cost < ranks[rank - 1, 0]:
            ranks[rank, 0], ranks[rank, 1] = ranks[rank - 1, 0], ranks[rank - 1, 1]
            rank -= 1
        ranks[rank, 0], ranks[rank, 1] = cost, row


@compiled
def _correct(tracks: Records, cameras: Records, boxes: Records, pairs: Pairs) -> None:
    """Adds the box's shift, and the doubt about its time."""
    for pair in range(len(pairs.boxes)):
        box, fix, state = (
            boxes[pairs.boxes[pair]],
            pairs.fixes[pair],
            tracks[pairs.tracks[pair]].state,
        )
        timing = c.STAMP_SIGMA_S**2 + cameras[box.camera].clock_variance
        for a in range(2):
            fix.position[a] += box.shift[a]
            for b in range(a + 1):
                fix.covariance[a + b] += box.shift_covariance[a + b]
                fix.covariance[a + b] += timing * state[a + 2] * state[b + 2]
        if not math.isfinite(fix.position[0] + fix.position[1] + fix.covariance[0] + fix.misfit):
            fix.position[0] = fix.position[1] = np.nan
