"""Smooths paths in both directions, by the tracker's own filter run forwards and backwards."""

import numpy as np

from reid_ros.core.arrays import Floats, Ints, Records
from reid_ros.fusion import constants as c
from reid_ros.fusion.compiled import compiled
from reid_ros.fusion.localization import SHAPE
from reid_ros.fusion.tracking import motion
from reid_ros.fusion.tracking.store import TRACK

_VAGUE = 1e3


def smoothed(
    times_s: Floats, label: int, fixes: Records, steps: Ints, lags_s: Floats
) -> tuple[Floats, Floats]:
    """One road user's (T, 4) states and their covariances, at those times.

    Each of `fixes` has a position, taken `lags_s` after the time that `steps`, which rises, names.
    """
    (ahead, p), (behind, q) = (
        _filtered(times_s, label, fixes, steps, lags_s, way) for way in (1, -1)
    )
    flip = np.array([1, 1, -1, -1])
    gains = np.linalg.solve(p + q * flip * flip[:, None], p).transpose(0, 2, 1)
    return ahead + (gains @ (behind * flip - ahead)[..., None])[..., 0], p - gains @ p


def _filtered(
    times_s: Floats, label: int, fixes: Records, steps: Ints, lags_s: Floats, way: int
) -> tuple[Floats, Floats]:
    track, count = np.zeros(1, TRACK), len(times_s)
    track["located"], track["label"], track["state"][0, :2] = (
        True,
        label,
        fixes["position"][min(way, 0)],
    )
    track["covariance"] = np.diag([_VAGUE, _VAGUE, *[3 * c.SPEEDS_MPS[label]] * 2]) ** 2
    states, covariances = np.empty((count, 4)), np.empty((count, 4, 4))
    bounds, room = (
        np.searchsorted(steps, np.arange(count + 1)),
        (np.zeros(1, SHAPE), np.empty((4, 2))),
    )
    _filter(track, times_s, fixes, bounds, lags_s, way, states, covariances, *room)
    return states, covariances


@compiled
def _filter(
    tracks: Records,
    times_s: Floats,
    fixes: Records,
    bounds: Ints,
    lags_s: Floats,
    way: int,
    states: Floats,
    covariances: Floats,
    shapes: Records,
    scratch: Floats,
) -> None:
    """Backwards, a step's own fixes are left out of its result, so that they count only once."""
    track, count = tracks[0], len(times_s)
    for index in range(count):
        step = index if way > 0 else count - 1 - index
        dt = abs(times_s[step] - times_s[step - way]) if index else 0.0
        motion.predict(tracks, dt)
        for corrected in range(2):
            for row in range(bounds[step], bounds[step + 1] if corrected else 0):
                motion.correct(track, fixes[row], way * lags_s[row], scratch)
            if corrected == (way > 0):
                for a in range(4):
                    states[step, a] = track.state[a]
                    for b in range(4):
                        covariances[step, a, b] = track.covariance[a, b]
        motion.note_travel(track, shapes[0], 0.0, dt)


def headings(states: Floats, covariances: Floats, label: int) -> tuple[Floats, Floats] | None:
    """And their variances. While it stands, it heads as when it last or next moved, if it does."""
    speeds2 = (states[:, 2:] ** 2).sum(axis=1)
    variances = (covariances[:, 2, 2] + covariances[:, 3, 3]) / 2 / np.maximum(speeds2, 1e-9)
    fast = speeds2 > (c.MIN_HEADING_SPEED * c.SPEEDS_MPS[label]) ** 2
    moving = np.flatnonzero(fast & (variances < motion.HEADING_KNOWN))
    if len(moving) < 2:
        return None
    angles, every = (
        np.unwrap(np.arctan2(states[moving, 3], states[moving, 2])),
        np.arange(len(states)),
    )
    turned = np.angle(np.exp(1j * np.interp(every, moving, angles)))
    return turned, np.maximum(np.interp(every, moving, variances[moving]), c.MIN_HEADING_VARIANCE)
