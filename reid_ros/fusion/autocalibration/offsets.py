"""The errors of all cameras' poses and clocks, and the ground's plane, solved together.

Only differences between cameras can be seen. Heavy-tailed priors decide who is wrong: one camera
that is far off is likelier than many that are all a little off.
"""

import numpy as np

from reid_ros.core.arrays import Floats, Ints
from reid_ros.fusion.corrections import OFFSETS
from reid_ros.fusion.matrices import inverses, sums_by

GROUND = 3

_GROUND = np.array([0.3, 0.02, 0.02])
_FIXED = np.array([0.3, 0.3, 0.008, 0.05, 0.012, 0.004, 0.004])
_MOVING = np.array([1.2, 1.2, 0.012, 0.05, 0.03, 1e-4, 1e-4])
_WORST = np.array([3.0, 3.0, 0.05, 0.7, 0.05, 0.02, 0.02])
# Seconds in which an error changes by its usual size.
_DRIFT_S = 100.0
_DRIFT_MOVING_S = np.array([8.0, 8.0, 8.0, *[_DRIFT_S] * 4])
_DOUBT_S = 4.0
_TAIL_DEGREES = 2.0
_ARRAYS = "values", "covariance", "_usual", "_drift_s", "_information", "_pulls"


def columns_of(camera: int) -> slice:
    return slice(GROUND + camera * OFFSETS, GROUND + (camera + 1) * OFFSETS)


class Offsets:
    def __init__(self) -> None:
        self.values = np.zeros(GROUND)
        self.covariance = np.diag(_GROUND**2)
        self._usual, self._drift_s = _GROUND.copy(), np.full(GROUND, _DRIFT_S)
        # What the measurements say, apart from the priors, which change with the answer.
        self._information, self._pulls = np.zeros((GROUND, GROUND)), np.zeros(GROUND)

    def start(self, camera: int, moving: bool) -> None:
        """Begins a camera anew. Cameras are numbered in the order in which they first do."""
        part = columns_of(camera)
        extra = max(part.stop - len(self.values), 0)
        for name in _ARRAYS:
            setattr(self, name, np.pad(getattr(self, name), (0, extra)))
        self._usual[part] = _MOVING if moving else _FIXED
        self._drift_s[part] = _DRIFT_MOVING_S if moving else _DRIFT_S
        if not extra:
            forgotten = np.zeros(len(self.values))
            forgotten[part] = (100 * _WORST) ** 2
            self._fade(forgotten)
        self.values[part] = self.covariance[part] = self.covariance[:, part] = 0
        self.covariance[part, part] = np.diag(self._usual[part] ** 2)

    def remove(self, camera: int) -> None:
        """The cameras after it move up."""
        part = columns_of(camera)
        self._information[part, part] += np.diag(
            1 / (self._usual[part] ** 2 + self.values[part] ** 2)
        )
        shares = np.linalg.solve(self._information[part, part], self._information[part]).T
        self._pulls = self._pulls - shares @ self._pulls[part]
        self._information = self._information - shares @ self._information[part]
        for name in _ARRAYS:
            array = getattr(self, name)
            for axis in range(array.ndim):
                array = np.delete(array, part, axis)
            setattr(self, name, array)

    def spread_out(self, grounds: Floats, poses: Floats, cameras: Ints) -> Floats:
        """(N, 2, all values) from the effects of the ground, and of each one's own camera."""
        effects = np.zeros((len(cameras), 2, len(self.values)))
        effects[..., :GROUND] = grounds
        columns = GROUND + OFFSETS * cameras[:, None, None] + np.arange(OFFSETS)
        np.put_along_axis(effects, columns, poses, axis=2)
        return effects

    def observe(self, effects: Floats, places: Floats, noise: Floats, vehicles: Ints) -> None:
        """Measurements at `places` (N, 2) by the present values, of vehicles numbered from 0.

        `effects` is (N, 2, all values). Each vehicle's own place is unknown, and drops out.
        """
        weights, count = inverses(noise), int(vehicles.max()) + 1
        rows = np.concatenate([effects, (effects @ self.values - places)[..., None]], axis=2)
        weighted = weights @ rows
        shared = sums_by(vehicles, weighted, count)
        means = inverses(sums_by(vehicles, weights, count)) @ shared
        width = rows.shape[2]
        normal = rows.reshape(-1, width).T @ weighted.reshape(-1, width)
        normal -= shared.reshape(-1, width).T @ means.reshape(-1, width)
        self._information += normal[:-1, :-1]
        self._pulls += normal[:-1, -1]

    def solve(self, busy_s: Floats, doubts: Floats) -> None:
        """For each camera, how long it has been in use, and how likely it was knocked or reset."""
        dt = np.append([busy_s.max()] * GROUND, np.repeat(busy_s, OFFSETS))
        doubted = np.concatenate([np.zeros(GROUND), np.outer(doubts, _WORST**2).ravel()])
        self._fade(dt * (self._usual**2 / self._drift_s + doubted / _DOUBT_S))
        for _ in range(2):
            seen = self.values**2 + self.covariance.diagonal()
            priors = (_TAIL_DEGREES * self._usual**2 + seen) / (_TAIL_DEGREES + 1) + doubted
            self.covariance = np.linalg.inv(self._information + np.diag(1 / priors)).astype(float)
            self.values = self.covariance @ self._pulls

    def _fade(self, variances: Floats) -> None:
        """Lets each value have wandered by that much since the measurements."""
        spread = np.eye(len(variances)) + self._information * variances
        faded = np.linalg.solve(spread, np.column_stack([self._information, self._pulls]))
        self._information, self._pulls = (
            (faded[:, :-1] + faded[:, :-1].T) / 2,
            faded[:, -1].astype(float),
        )
