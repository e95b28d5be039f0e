"""The errors of all cameras' poses and clocks, and the ground's plane, solved together.

Only differences between cameras can be seen. Heavy-tailed priors decide who is wrong: one camera
that is far off is likelier than many that are all a little off.
"""

import numpy as np

from reid_ros.arrays import Floats, Ints
from reid_ros.fusion.matrices import inverses, sums_by

GROUND = 3
PER_CAMERA = 7
"""East and north in metres, the turn, the clock in seconds, the scale, and two tilts."""
TURN, CLOCK = 2, 3

_GROUND = np.array([0.3, 0.02, 0.02])
_FIXED = np.array([0.3, 0.3, 0.008, 0.05, 0.012, 0.004, 0.004])
_MOVING = np.array([1.2, 1.2, 0.012, 0.05, 0.03, 1e-4, 1e-4])
_WORST = np.array([3.0, 3.0, 0.05, 0.7, 0.05, 0.02, 0.02])
# Seconds in which an error changes by its usual size.
_DRIFT_S = 100.0
_DRIFT_MOVING_S = np.array([8.0, 8.0, 8.0, *[_DRIFT_S] * 4])
_DOUBT_S = 4.0
_TAIL_DEGREES = 2.0
_MAX_SLANT = 6.0


def pose_effects(sights: Floats, heights: Floats, velocities: Floats) -> Floats:
    """(N, 2, PER_CAMERA) how each offset moves a sighting, `sights` (N, 2) from its camera."""
    effects = np.empty((len(sights), 2, PER_CAMERA))
    effects[..., :2] = np.eye(2)
    effects[..., TURN] = sights[:, ::-1] * (-1, 1)
    effects[..., CLOCK], effects[..., 4] = -velocities, sights
    # A tilt changes the range by the share that it changes the ray's drop.
    slants = sights / np.maximum(heights, np.hypot(*sights.T) / _MAX_SLANT)[:, None]
    effects[..., 5:] = -sights[..., None] * slants[:, None]
    return effects


def columns_of(camera: int) -> slice:
    return slice(GROUND + camera * PER_CAMERA, GROUND + (camera + 1) * PER_CAMERA)


class Offsets:
    def __init__(self) -> None:
        self.values = np.zeros(GROUND)
        self.covariance = np.diag(_GROUND**2)
        self._usual, self._drift_s = _GROUND.copy(), np.full(GROUND, _DRIFT_S)
        # What the sightings say, apart from the priors, which change with the answer.
        self._information, self._pulls = np.zeros((GROUND, GROUND)), np.zeros(GROUND)

    def start(self, camera: int, moving: bool) -> None:
        """Begins a camera anew. Cameras are numbered in the order in which they first do."""
        part = columns_of(camera)
        extra = max(part.stop - len(self.values), 0)
        for name in ("values", "covariance", "_usual", "_drift_s", "_information", "_pulls"):
            setattr(self, name, np.pad(getattr(self, name), (0, extra)))
        self._usual[part] = _MOVING if moving else _FIXED
        self._drift_s[part] = _DRIFT_MOVING_S if moving else _DRIFT_S
        forgotten = np.zeros(len(self.values))
        forgotten[part] = (100 * _WORST) ** 2
        self._fade(forgotten)
        self.values[part] = self.covariance[part] = self.covariance[:, part] = 0
        self.covariance[part, part] = np.diag(self._usual[part] ** 2)

    def observe(self, effects: Floats, places: Floats, noise: Floats, vehicles: Ints) -> None:
        """Sightings at `places` (N, 2) by the present values, of vehicles numbered from 0.

        `effects` is (N, 2, all values). Each vehicle's own place is unknown, and drops out.
        """
        weights, count = inverses(noise), vehicles.max() + 1
        rows = np.concatenate([effects, (effects @ self.values - places)[..., None]], axis=2)
        weighted = weights @ rows
        shared = sums_by(vehicles, weighted, count)
        means = inverses(sums_by(vehicles, weights, count)) @ shared
        width = rows.shape[2]
        normal = rows.reshape(-1, width).T @ weighted.reshape(-1, width)
        normal -= shared.reshape(-1, width).T @ means.reshape(-1, width)
        self._information += normal[:-1, :-1]
        self._pulls += normal[:-1, -1]

    def solve(self, dt: float, doubts: Floats) -> None:
        """`doubts`, from 0 to 1 for each camera, is how likely it has been knocked or reset."""
        doubted = np.concatenate([np.zeros(GROUND), np.outer(doubts, _WORST**2).ravel()])
        self._fade(dt * (self._usual**2 / self._drift_s + doubted / _DOUBT_S))
        for _ in range(2):
            seen = self.values**2 + self.covariance.diagonal()
            priors = (_TAIL_DEGREES * self._usual**2 + seen) / (_TAIL_DEGREES + 1) + doubted
            self.covariance = np.linalg.inv(self._information + np.diag(1 / priors)).astype(float)
            self.values = self.covariance @ self._pulls

    def _fade(self, variances: Floats) -> None:
        """Lets each value have wandered by that much since the sightings."""
        spread = np.eye(len(variances)) + self._information * variances
        faded = np.linalg.solve(spread, np.column_stack([self._information, self._pulls]))
        self._information, self._pulls = (
            (faded[:, :-1] + faded[:, :-1].T) / 2,
            faded[:, -1].astype(float),
        )
