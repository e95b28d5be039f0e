"""Learns the site's usual traffic from confident tracks of motor vehicles."""

import math

import numpy as np

from reid_ros.core.arrays import Record, Records
from reid_ros.fusion.compiled import compiled, inlined
from reid_ros.fusion.flow import CELL_M, CELLS, FLOW, cell_of
from reid_ros.labels import MOTORCYCLE

_CONFIDENT_S, _CONFIDENT = 1.0, 1.5
_GONE_S = 2.0
# One that stands counts as if it crept.
_LEAST_MPS = 0.3
_REMEMBERED_PASSES, _REMEMBERED_BY_SITE = 30.0, 1000.0


class Traffic:
    def __init__(self) -> None:
        self.cells = np.zeros(CELLS + 1, FLOW)

    def learn(self, tracks: Records, now_s: float, dt: float) -> None:
        _learn(self.cells, tracks, now_s, dt)


@compiled
def _learn(cells: Records, tracks: Records, now_s: float, dt: float) -> None:
    for track in tracks:
        age_s = track.last_s - track.first_s
        if not (track.id and track.located and track.label <= MOTORCYCLE and age_s >= _CONFIDENT_S):
            continue
        vx, vy = track.state[2], track.state[3]
        if track.watchers and track.existence > _CONFIDENT:
            passes = min(max(math.hypot(vx, vy), _LEAST_MPS) * dt / CELL_M, 1.0)
            _add(
                _claimed(cells, track.state[0], track.state[1]), vx, vy, passes, _REMEMBERED_PASSES
            )
            _add(cells[CELLS], vx, vy, passes, _REMEMBERED_BY_SITE)
            if age_s - dt < _CONFIDENT_S:
                # Where tracks begin, none is ever confident.
                _claimed(cells, track.start[0], track.start[1]).entries += 1
                east, north = track.state[0] - track.start[0], track.state[1] - track.start[1]
                steps = min(int(math.hypot(east, north) / CELL_M) + 1, 20)
                for step in range(steps):
                    x, y = (
                        track.start[0] + east * step / steps,
                        track.start[1] + north * step / steps,
                    )
                    _add(_claimed(cells, x, y), vx, vy, 1.0, _REMEMBERED_PASSES)
        elif track.moved and _GONE_S <= now_s - track.last_s < _GONE_S + dt:
            _claimed(cells, track.last_place[0], track.last_place[1]).exits += 1


@inlined
def _claimed(cells: Records, x: float, y: float) -> Record:
    row, key = cell_of(x, y)
    if cells[row].key != key:
        _fade(cells[row], 0.0)
        cells[row].key = key
    return cells[row]


@inlined
def _add(cell: Record, vx: float, vy: float, passes: float, remembered: float) -> None:
    _fade(cell, 1 - passes / remembered)
    cell.passes += passes
    cell.velocity[0] += passes * vx
    cell.velocity[1] += passes * vy
    cell.moments[0] += passes * vx * vx
    cell.moments[1] += passes * vx * vy
    cell.moments[2] += passes * vy * vy


@inlined
def _fade(cell: Record, kept: float) -> None:
    cell.passes, cell.entries, cell.exits = (
        kept * cell.passes,
        kept * cell.entries,
        kept * cell.exits,
    )
    for axis in range(2):
        cell.velocity[axis] *= kept
    for part in range(3):
        cell.moments[part] *= kept
