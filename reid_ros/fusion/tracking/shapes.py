"""Each track's size, and the axis of one that has never moved, from its boxes in all views.

A box tells the axis only, so the heading may be backwards until the road user moves.
"""

import math

import numpy as np

from reid_ros.core.arrays import Floats, Ints, Record, Records
from reid_ros.fusion import constants as c
from reid_ros.fusion.compiled import compiled, inlined
from reid_ros.fusion.localization import SHAPE, locate
from reid_ros.fusion.matrices import invert_3x3
from reid_ros.fusion.tracking.store import AXES, Store
from reid_ros.labels import PEDESTRIAN

_STEP_VARIANCE = 0.03
# The same boxes come again and again, and only a new view says more.
_AXIS_MEMORY = 0.5
_SHORTEST_PAUSE_S, _LONGEST_PAUSE_S = 0.3, 3.0
_FLOW_COST = 4.0
_SMALLEST, _LARGEST = 0.5, 3.2


@inlined
def refresh(track: Record, shape: Record, total: Floats) -> None:
    """Joins what the boxes said of its size with its class's prior. `total` is (3, 3) of room."""
    track.label = 0
    for label in range(len(track.votes)):
        if track.votes[label] > track.votes[track.label]:
            track.label = label
    usual, prior = c.USUAL_SIZES_M[track.label], c.SIZE_PRECISIONS[track.label]
    for a in range(3):
        for b in range(3):
            shape.precision[a, b] = prior[a, b] + track.size_precision[a, b]
    invert_3x3(shape.precision, total)
    for a in range(3):
        size = 0.0
        for b in range(3):
            pull = prior[b, 0] * usual[0] + prior[b, 1] * usual[1] + prior[b, 2] * usual[2]
            size += total[a, b] * (pull + track.size_pull[b])
        shape.size[a] = min(max(size, _SMALLEST * usual[a]), _LARGEST * usual[a])
    shape.roof[0], shape.roof[1] = c.ROOFS[track.label, 0], c.ROOFS[track.label, 1]


@inlined
def learn_size(track: Record, fix: Record, views: float) -> None:
    """The fix counts as that many independent views."""
    views /= max(fix.misfit / 4, 1.0)
    kept = 1 - views / c.SIZE_VIEWS
    for a in range(3):
        track.size_pull[a] = kept * track.size_pull[a] + views * fix.size_pull[a]
        for b in range(3):
            precision = kept * track.size_precision[a, b] + views * fix.size_precision[a, b]
            track.size_precision[a, b] = precision


@inlined
def expect_axis(track: Record, spot: Record) -> None:
    """It probably lies along the traffic at that spot."""
    xx, xy, yy = spot.moments[0], spot.moments[1], spot.moments[2]
    scale = _FLOW_COST / 2 / (xx + yy + c.SPEEDS_MPS[track.label] ** 2 / 10)
    for axis in range(AXES):
        twice = 2 * math.pi * axis / AXES
        track.axis_costs[axis] = -scale * ((xx - yy) * math.cos(twice) + 2 * xy * math.sin(twice))


def estimate_axes(store: Store, lines: Records, owners: Ints, now_s: float) -> None:
    """Tries every axis on the boxes of the tracks that are due. `owners` are their rows."""
    rows = np.empty(len(owners), np.int64)
    rows = rows[: _due(store.tracks, lines, owners, now_s, rows)]
    trials = np.empty(len(rows) * AXES, SHAPE)
    _turned(store.shapes, owners[rows], trials)
    fixes = locate(lines, np.repeat(rows, AXES), trials, np.arange(len(trials)))
    _choose(store.tracks, store.shapes, owners[rows], fixes, now_s)


@compiled
def _due(tracks: Records, lines: Records, owners: Ints, now_s: float, rows: Ints) -> int:
    count = 0
    for row in range(len(owners)):
        track, line = tracks[owners[row]], lines[row]
        wanted = not track.driven and track.axis_due_s <= now_s and track.label != PEDESTRIAN
        if wanted and not (line.carrier or math.isnan(line.origin[0])):
            rows[count] = row
            count += 1
    return count


@compiled
def _turned(shapes: Records, owners: Ints, trials: Records) -> None:
    for row in range(len(trials)):
        trials[row] = shapes[owners[row // AXES]]
        trials[row].heading = math.pi * (row % AXES) / AXES
        trials[row].heading_variance = _STEP_VARIANCE


@compiled
def _choose(tracks: Records, shapes: Records, owners: Ints, fixes: Records, now_s: float) -> None:
    for row in range(len(owners)):
        track, shape = tracks[owners[row]], shapes[owners[row]]
        kept = _AXIS_MEMORY if track.hits and track.axis_due_s <= now_s else 1.0
        pause_s = min(max((now_s - track.first_s) / 2, _SHORTEST_PAUSE_S), _LONGEST_PAUSE_S)
        track.axis_due_s, least = now_s + pause_s, np.inf
        for axis in range(AXES):
            misfit = max(fixes[row * AXES + axis].misfit, 0.0)
            track.axis_costs[axis] = kept * track.axis_costs[axis] + 2 * math.log1p(misfit / 3)
            least = min(least, track.axis_costs[axis])
        # Doubling the angle makes a heading and its opposite the same.
        x = y = total = 0.0
        for axis in range(AXES):
            weight, twice = math.exp(least - track.axis_costs[axis]), 2 * math.pi * axis / AXES
            x, y, total = x + weight * math.cos(twice), y + weight * math.sin(twice), total + weight
        if total > 0:
            heading = math.atan2(y, x) / 2
            backwards = math.cos(heading) * track.state[2] + math.sin(heading) * track.state[3] < 0
            shape.heading = heading - math.copysign(math.pi, heading) * backwards
            variance = _STEP_VARIANCE - math.log(max(math.hypot(x, y) / total, 1e-9)) / 2
            shape.heading_variance = min(variance, c.UNKNOWN_HEADING_VARIANCE)
