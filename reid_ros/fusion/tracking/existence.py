"""Whether each track is a real road user, or something that one camera imagines."""

import math

import numpy as np

from reid_ros.core.arrays import Floats32
from reid_ros.fusion.compiled import compiled, inlined
from reid_ros.fusion.tracking.coverage import learn, rate_at
from reid_ros.fusion.tracking.store import CURRENT, Store

# All in log-odds.
_LASTING = 1.2
_LASTING_S = 2.0
_PER_FURTHER_CAMERA = 1.5
_MOVED = 0.7
_DENIAL_IF_MOVED = 1.3
_MOST_DENIAL = 6.0
_MOST = 5.0
_LOST_PER_S = 8.0
_TEACHES = 2.0
_LEAST_RATE, _BEST_RATE = 0.2, 0.95
_SAME_SPOT_M = 3.5
_IN_FRONT_M = 2.0
_MIDDLE_M = 0.7


@compiled
def update_existence(store: Store, coverage: Floats32, dt: float) -> None:
    for row in range(len(store.tracks)):
        track = store.tracks[row]
        if not track.watchers:
            track.existence -= _LOST_PER_S * dt * (track.serial > 0)
            continue
        best, watcher = -np.inf, 0
        for number in range(len(store.cameras)):
            if store.sight[row, number] == CURRENT and store.views[row, number].log_odds > best:
                best, watcher = store.views[row, number].log_odds, number
        log_odds = best + _LASTING * min(max(track.last_s - track.first_s, 0.0) / _LASTING_S, 1.0)
        log_odds += _PER_FURTHER_CAMERA * (track.watchers - 1) + _MOVED * track.moved
        if track.located and track.watchers == 1 and not store.cameras[watcher].barred:
            # Moving shows that it is no road marking, but a part of another vehicle moves too.
            weight = _DENIAL_IF_MOVED if track.moved else 1.0
            log_odds -= weight * _denial(store, coverage, row, watcher)
        track.existence = min(log_odds, _MOST)
        for number in range(len(store.cameras) if track.moved and log_odds > _TEACHES else 0):
            camera = store.cameras[number]
            if camera.live and not camera.barred:
                learn(
                    coverage,
                    number,
                    camera,
                    track,
                    store.sight[row, number] == CURRENT,
                    min(dt, 1.0),
                )


@inlined
def _denial(store: Store, coverage: Floats32, row: int, watcher: int) -> float:
    """For a track that one camera sees, the evidence from others that should see it too."""
    x, y, total = store.tracks[row].state[0], store.tracks[row].state[1], 0.0
    own_range = math.hypot(
        x - store.cameras[watcher].origin[0], y - store.cameras[watcher].origin[1]
    )
    for number in range(len(store.cameras)):
        camera = store.cameras[number]
        if number != watcher and camera.live and not camera.barred:
            rate = rate_at(coverage, number, camera, x, y)[0]
            if rate > _LEAST_RATE and _clear(store, number, x, y, own_range):
                total -= math.log1p(-_BEST_RATE * rate)
    return min(total, _MOST_DENIAL)


@inlined
def _clear(store: Store, number: int, x: float, y: float, own_range: float) -> bool:
    """Whether nothing that this camera sees hides that spot, or may be what stands there."""
    origin = store.cameras[number].origin
    range_m = math.hypot(x - origin[0], y - origin[1])
    east, north = (x - origin[0]) / range_m, (y - origin[1]) / range_m
    for row in range(len(store.tracks)):
        if store.sight[row, number] != CURRENT:
            continue
        other, size = store.tracks[row], store.shapes[row].size
        nearer = (x - other.state[0]) * east + (y - other.state[1]) * north
        aside = abs((other.state[0] - x) * north - (other.state[1] - y) * east)
        ray_m = _MIDDLE_M + (origin[2] - _MIDDLE_M) * (nearer - size[0] / 3) / range_m
        if nearer > _IN_FRONT_M and aside < size[0] / 2 and ray_m < size[2]:
            return False
        # Of two unmerged versions of one vehicle, the nearer camera's stays.
        if (
            math.hypot(nearer, aside) < _SAME_SPOT_M
            and other.watchers == 1
            and not range_m < own_range
        ):
            return False
    return True
