"""Where on the ground each fixed camera finds vehicles, learnt from those that drive by."""

import numpy as np

from reid_ros.core.arrays import Floats32, Record
from reid_ros.fusion.compiled import inlined

_CELL_M, _CELLS = 4.0, 64
# Where nothing has driven, a wall may stand in the way: the camera is taken to be blind there.
_BLIND_S = 0.15
_REMEMBERED_S = 30.0


def no_coverage(cameras: int) -> Floats32:
    """For each camera and cell, the seconds that it found a vehicle there, and that one was."""
    return np.zeros((cameras, _CELLS**2, 2), np.float32)


@inlined
def _cell(camera: Record, x: float, y: float) -> int:
    column = (x - camera.origin[0]) / _CELL_M + _CELLS / 2
    row = (y - camera.origin[1]) / _CELL_M + _CELLS / 2
    inside = 0 <= column < _CELLS and 0 <= row < _CELLS and not camera.moving
    return int(row) * _CELLS + int(column) if inside else -1


@inlined
def rate_at(
    coverage: Floats32, number: int, camera: Record, x: float, y: float
) -> tuple[float, float]:
    """How often a vehicle there is found, and for how many seconds one has been there."""
    cell = _cell(camera, x, y)
    if cell < 0:
        return 0.0, 0.0
    tried_s = 1.0 * coverage[number, cell, 1]
    return coverage[number, cell, 0] / (tried_s + _BLIND_S), tried_s


@inlined
def learn(
    coverage: Floats32, number: int, camera: Record, track: Record, found: bool, dt: float
) -> None:
    cell = _cell(camera, track.state[0], track.state[1])
    if cell >= 0:
        kept = 1 - dt / _REMEMBERED_S
        coverage[number, cell, 0] = kept * coverage[number, cell, 0] + dt * found
        coverage[number, cell, 1] = kept * coverage[number, cell, 1] + dt
