"""How each candidate pair's box compares with where the other cameras see that track."""

import math

import numpy as np

from reid_ros.core.arrays import Floats, Ints, Record, Records
from reid_ros.fusion.compiled import compiled, inlined
from reid_ros.fusion.matrices import chi_squared, inverse
from reid_ros.fusion.tracking.candidates import Pairs
from reid_ros.fusion.tracking.store import CURRENT, Store

CONSENSUS = np.dtype(
    [
        ("others", "i8"),  # How many other calibrated cameras see the track.
        ("offset", "f8", 2),  # From their position to the box's.
        ("covariance", "f8", 3),
        ("sigmas", "f8"),  # That offset's Mahalanobis distance.
        ("holder", "i8"),  # The box in the same image that has the track now, or -1.
    ]
)
# What no number of cameras averages away, as a share of the length.
_FLOOR = 0.08


def consensus(store: Store, boxes: Records, pairs: Pairs, reports: int, now_s: float) -> Records:
    found = np.zeros(len(pairs.boxes), CONSENSUS)
    sums, own = np.zeros((len(store.tracks), 6)), np.zeros((len(boxes) + 1, 6))
    holders = np.full((len(store.tracks), reports), -1)
    _compare(store, boxes, pairs, now_s, found, sums, own, holders)
    return found


@compiled
def _compare(
    store: Store,
    boxes: Records,
    pairs: Pairs,
    now_s: float,
    found: Records,
    sums: Floats,
    own: Floats,
    holders: Ints,
) -> None:
    """A row of `sums` or `own` is a precision, its product with an offset, and a count."""
    for row in range(len(store.tracks)):
        for camera in range(len(store.cameras) if store.tracks[row].watchers else 0):
            if store.sight[row, camera] == CURRENT and store.cameras[camera].report < 0:
                view = store.views[row, camera]
                _add(sums[row], store.tracks[row], view, view.last_s - now_s)
    for index in range(len(boxes)):
        row, fix = pairs.tracks[pairs.starts[index]], pairs.fixes[pairs.starts[index]]
        holders[row, boxes[index].report] = index
        _add(own[index], store.tracks[row], fix, boxes[index].time_s - now_s)
        for part in range(6):
            sums[row, part] += own[index, part]
    for pair in range(len(found)):
        row, box, fix, out = (
            pairs.tracks[pair],
            boxes[pairs.boxes[pair]],
            pairs.fixes[pair],
            found[pair],
        )
        out.holder = holders[row, box.report]
        total, less = sums[row], own[out.holder]
        if math.isnan(fix.position[0]) or total[5] - less[5] < 0.5:
            continue
        out.others = round(total[5] - less[5])
        xx, xy, yy = inverse(total[0] - less[0], total[1] - less[1], total[2] - less[2])
        east, north, lag_s = total[3] - less[3], total[4] - less[4], box.time_s - now_s
        state, p = store.tracks[row].state, store.tracks[row].covariance
        out.offset[0] = fix.position[0] - state[0] - lag_s * state[2] - xx * east - xy * north
        out.offset[1] = fix.position[1] - state[1] - lag_s * state[3] - xy * east - yy * north
        floor = (_FLOOR * store.shapes[row].size[0]) ** 2
        xx += fix.covariance[0] + lag_s**2 * p[2, 2] + floor
        xy += fix.covariance[1] + lag_s**2 * p[2, 3]
        yy += fix.covariance[2] + lag_s**2 * p[3, 3] + floor
        out.covariance[0], out.covariance[1], out.covariance[2] = xx, xy, yy
        out.sigmas = math.sqrt(max(chi_squared(out.offset[0], out.offset[1], xx, xy, yy), 0.0))


@inlined
def _add(sums: Floats, track: Record, seen: Record, lag_s: float) -> None:
    if math.isnan(seen.position[0]) or not track.located:
        return
    p = track.covariance
    xx, xy, yy = inverse(
        seen.covariance[0] + lag_s**2 * p[2, 2],
        seen.covariance[1] + lag_s**2 * p[2, 3],
        seen.covariance[2] + lag_s**2 * p[3, 3],
    )
    east = seen.position[0] - track.state[0] - lag_s * track.state[2]
    north = seen.position[1] - track.state[1] - lag_s * track.state[3]
    terms = xx, xy, yy, xx * east + xy * north, xy * east + yy * north, 1.0
    for part in range(6):
        sums[part] += terms[part]
