"""The road's height and slope, learnt from where the cameras' sightlines cross."""

import numpy as np

from reid_ros.arrays import Floats
from reid_ros.fusion.kalman import updated

# The height over what the calibration says, and the rise to the east and to the north.
_USUAL = np.array([0.3, 0.02, 0.02])
_MEMORY_S = 200.0
# A plane says nothing about ground that is far from where it was learnt.
_REACH_M = 150.0
_MOST_PER_LESSON = 32


class Ground:
    def __init__(self) -> None:
        self.state = np.zeros(3)
        self._covariance = np.diag(_USUAL**2)
        self._centre: Floats | None = None

    def centre_on(self, origins: Floats) -> None:
        """The first cameras, with (N, 2) origins, say where the site is."""
        if self._centre is None and len(origins):
            self._centre = origins.mean(axis=0)

    def terms(self, places: Floats) -> Floats:
        """(N, 3) what the state is multiplied by, for the height at each of the (N, 2) places."""
        terms = np.ones((len(places), 3))
        terms[:, 1:] = 0 if self._centre is None else places - self._centre
        terms[~(np.abs(terms) < _REACH_M).all(axis=1)] = 0
        return terms

    def learn(
        self, dt: float, places: Floats, lifts: Floats, errors: Floats, noise: Floats
    ) -> None:
        """`lifts` (N, 2) is how much of each error a metre more of height would remove."""
        fading = np.maximum(_USUAL**2 - self._covariance.diagonal(), 0) * min(dt / _MEMORY_S, 1)
        self._covariance += np.diag(fading)
        if len(places):
            rows = np.argsort(noise.trace(0, 1, 2))[:_MOST_PER_LESSON]
            effects = lifts[rows, :, None] * self.terms(places[rows])[:, None]
            self.state, self._covariance = updated(
                self.state, self._covariance, effects, errors[rows], noise[rows]
            )
