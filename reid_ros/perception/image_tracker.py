"""Follows boxes from one image of a camera to the next."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from reid_ros.core.arrays import Floats, Ints
from reid_ros.core.boxes import centres
from reid_ros.core.report import Detections
from reid_ros.core.table import Table

# A state is a box's centre and the logarithm of its sides. Spreads are in its own sides, because
# at a few frames a second a fast vehicle doesn't even overlap its last box.
_JITTER = np.array([0.08, 0.08, 0.12, 0.12])
_UNKNOWN_SPEED_PER_S = np.array([2.0, 1.5, 0.5, 0.5])
_ACCELERATION_PER_S2 = np.array([1.2, 1.2, 0.8, 0.8])
_NEW_TRACK_COST, _SURE_GAIN = 6.0, 3.0
_TAIL_DEGREES, _TAIL_WEIGHT = 5.0, 3.0
_HOPELESS_SURPRISE = _TAIL_DEGREES * np.expm1((_NEW_TRACK_COST + _SURE_GAIN) / _TAIL_WEIGHT)


@dataclass
class _Tracks(Table):
    ids: Ints
    stamps_ns: Ints
    scores: Floats
    states: Floats
    rates: Floats
    covariances: Floats
    """(N, 3, 4) for each part of the state: its variance, covariance with its rate, the rate's."""


class ImageTracker:
    def __init__(self, timeout_s: float) -> None:
        self.timeout_ns = timeout_s * 1e9
        self._last_ns = 0
        self._next_id = 1
        self._tracks = self._started(np.zeros((0, 4)), np.zeros(0), 0)

    @property
    def ids(self) -> Ints:
        """Of the tracks that may still get a box."""
        return self._tracks.ids

    def update(self, detections: Detections, stamp_ns: int) -> Ints:
        """(N,) the track id of each box."""
        tracks = self._tracks
        age_ns = stamp_ns - tracks.stamps_ns
        in_last_image = (tracks.stamps_ns == self._last_ns) & (age_ns <= 3 * self.timeout_ns)
        tracks.keep((age_ns >= 0) & ((age_ns <= self.timeout_ns) | in_last_image))
        just_seen, self._last_ns = tracks.stamps_ns == self._last_ns, stamp_ns

        seen = np.hstack([centres(detections.boxes), np.log(detections.boxes[:, 2:])])
        dt = (stamp_ns - tracks.stamps_ns)[:, None] / 1e9
        units = np.hstack([np.exp(tracks.states[:, 2:]), np.ones((len(tracks), 2))])
        expected = tracks.states + tracks.rates * dt
        own, mixed, rate = tracks.covariances.transpose(1, 0, 2)
        noise = _ACCELERATION_PER_S2**2 * dt
        own = own + 2 * dt * mixed + dt**2 * (rate + noise / 3)
        mixed, rate = mixed + dt * (rate + noise / 2), rate + noise
        spread = own + _JITTER**2

        # In a crowd, nearly all pairs lie too far apart to be worth a cost.
        reaches = units[:, 0] * np.sqrt(_HOPELESS_SURPRISE * spread[:, 0])
        rows, columns = np.nonzero(np.abs(seen[:, 0] - expected[:, :1]) < reaches[:, None])
        surprise = ((seen[columns] - expected[rows]) / units[rows]) ** 2 / spread[rows]
        # However slow the camera, what was in its last image is likely to be in this one.
        vagueness = np.log(spread / _JITTER**2).sum(1) / 2
        vagueness = np.where(just_seen, np.minimum(vagueness, _NEW_TRACK_COST), vagueness)
        # A sure track goes on with a sure box sooner than with a doubtful neighbour.
        gains = _NEW_TRACK_COST + _SURE_GAIN * tracks.scores[rows] * detections.scores[columns]
        # Heavy tails, since a box jumps when something covers a part of its vehicle.
        misfits = _TAIL_WEIGHT * np.log1p(surprise / _TAIL_DEGREES).sum(1)
        cost = np.zeros((len(tracks), len(seen)))
        cost[rows, columns] = np.minimum(misfits + vagueness[rows] - gains, 0)
        rows, columns = linear_sum_assignment(cost)
        paired = cost[rows, columns] < 0
        rows, columns = rows[paired], columns[paired]

        own, mixed, rate, spread = own[rows], mixed[rows], rate[rows], spread[rows]
        error = seen[columns] - expected[rows]
        tracks.states[rows] = expected[rows] + error * own / spread
        tracks.rates[rows] += error * mixed / spread
        kept = 1 - own / spread
        tracks.covariances[rows] = np.stack([own * kept, mixed * kept, rate - mixed**2 / spread], 1)
        tracks.stamps_ns[rows], tracks.scores[rows] = stamp_ns, detections.scores[columns]

        ids = np.zeros(len(seen), np.int64)
        ids[columns] = tracks.ids[rows]
        new = ids == 0
        if new.any():
            started = self._started(seen[new], detections.scores[new], stamp_ns)
            ids[new] = started.ids
            tracks.extend(started)
        return ids

    def _started(self, states: Floats, scores: Floats, stamp_ns: int) -> _Tracks:
        count = len(states)
        self._next_id += count
        return _Tracks(
            np.arange(self._next_id - count, self._next_id),
            np.full(count, stamp_ns),
            scores,
            states,
            np.zeros((count, 4)),
            np.tile([_JITTER**2, np.zeros(4), _UNKNOWN_SPEED_PER_S**2], (count, 1, 1)),
        )
