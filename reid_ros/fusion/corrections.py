"""How the errors of a camera's extrinsics, clock and lens move what it sees on the ground."""

import math

import numpy as np

from reid_ros.core.arrays import Floats, Record, Records
from reid_ros.fusion.compiled import compiled, inlined

OFFSETS = 7
"""East and north in metres, the turn, the clock in seconds, the scale, and two tilts."""
TURN, CLOCK = 2, 3
_COLUMNS, _ROWS = 5, 4
BUMPS = _COLUMNS * _ROWS
"""A warp has as many smooth bumps over the image along the line of sight, and as many across."""
_BUMP_WIDTH, _BUMP_HEIGHT = 0.2, 0.27
_FAINT_BUMP = 0.02
_MAX_SLANT = 6.0

CORRECTION = np.dtype(
    [
        ("offsets", "f8", OFFSETS),
        ("offsets_covariance", "f8", (OFFSETS, OFFSETS)),
        ("warp", "f8", 2 * BUMPS),
        ("warp_covariance", "f8", (2 * BUMPS, 2 * BUMPS)),
        ("agreement", "f8"),  # The share of its road users that match the other cameras'.
        ("barred", "?"),
    ],
    align=True,
)


def effects(
    sights: Floats, heights: Floats, velocities: Floats, feet: Floats
) -> tuple[Floats, Floats]:
    """(N, 2, OFFSETS) and (N, 2, 2 * BUMPS): how each value moves a measurement.

    It lies `sights` (N, 2) from its camera, and at `feet` (N, 2) in the image, from 0 to 1.
    """
    poses, bumps = np.zeros((len(sights), 2, OFFSETS)), np.zeros((len(sights), BUMPS))
    _all_effects(np.column_stack([sights, heights, feet]), poses, bumps)
    poses[..., CLOCK] = -velocities
    ways = np.stack([sights, sights[:, ::-1] * (-1, 1)], axis=2)
    return poses, (ways[..., None] * bumps[:, None, None]).reshape(len(sights), 2, 2 * BUMPS)


@compiled
def _all_effects(places: Floats, poses: Floats, bumps: Floats) -> None:
    for row in range(len(places)):
        _pose_effects(places[row, 0], places[row, 1], places[row, 2], poses[row])
        _bumps(places[row, 3], places[row, 4], bumps[row])


@inlined
def _pose_effects(x: float, y: float, height: float, out: Floats) -> None:
    out[0, 0] = out[1, 1] = 1
    out[0, TURN], out[1, TURN], out[0, 4], out[1, 4] = -y, x, x, y
    # A tilt changes the range by the share that it changes the ray's drop.
    drop = max(height, math.hypot(x, y) / _MAX_SLANT, 1e-3)
    out[0, 5], out[1, 6] = -x * x / drop, -y * y / drop
    out[0, 6] = out[1, 5] = -x * y / drop


@inlined
def _bumps(u: float, v: float, out: Floats) -> None:
    for row in range(_ROWS):
        down = ((v - row / (_ROWS - 1)) / _BUMP_HEIGHT) ** 2
        for column in range(_COLUMNS):
            height = math.exp(-0.5 * (down + ((u - column / (_COLUMNS - 1)) / _BUMP_WIDTH) ** 2))
            out[row * _COLUMNS + column] = height if height > _FAINT_BUMP else 0.0


@inlined
def correct(
    camera: Record, x: float, y: float, height: float, box: Record, scratch: Floats
) -> None:
    """Sets the `shift` and the `shift_covariance` of a box that lies (x, y) from its camera.

    The clock's offset is already in the box's time. `scratch` is (3, BUMPS), and begins as zeros.
    """
    _pose_effects(x, y, height, scratch)
    bumps, east, north, xx, xy, yy = scratch[2], 0.0, 0.0, 0.0, 0.0, 0.0
    for a in range(OFFSETS):
        east += scratch[0, a] * camera.offsets[a]
        north += scratch[1, a] * camera.offsets[a]
        for b in range(OFFSETS):
            shared = camera.offsets_covariance[a, b]
            xx += scratch[0, a] * shared * scratch[0, b]
            xy += scratch[0, a] * shared * scratch[1, b]
            yy += scratch[1, a] * shared * scratch[1, b]
    _bumps(box.foot[0], box.foot[1], bumps)
    along = across = along_variance = across_variance = 0.0
    for a in range(BUMPS):
        if bumps[a]:
            along += bumps[a] * camera.warp[a]
            across += bumps[a] * camera.warp[BUMPS + a]
            for b in range(BUMPS):
                both = bumps[a] * bumps[b]
                along_variance += both * camera.warp_covariance[a, b]
                across_variance += both * camera.warp_covariance[BUMPS + a, BUMPS + b]
    box.shift[0], box.shift[1] = east + along * x - across * y, north + along * y + across * x
    box.shift_covariance[0] = xx + along_variance * x * x + across_variance * y * y
    box.shift_covariance[1] = xy + (along_variance - across_variance) * x * y
    box.shift_covariance[2] = yy + along_variance * y * y + across_variance * x * x


def uncorrected(count: int) -> Records:
    return np.zeros(count, CORRECTION)
