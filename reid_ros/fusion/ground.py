"""The road as a plane."""

import numpy as np

from reid_ros.core.arrays import Floats

# A plane says nothing about ground that is far from where it was learnt.
_REACH_M = 150.0


class Ground:
    def __init__(self) -> None:
        self.plane = np.zeros(3)
        """The height over what the calibration says, and the rise to the east and to the north."""
        self._centre: Floats | None = None

    def centre_on(self, origins: Floats) -> None:
        """The first cameras, with (N, 2) origins, say where the site is."""
        if self._centre is None and len(origins):
            self._centre = origins.mean(axis=0)

    def terms(self, places: Floats) -> Floats:
        """(N, 3) what the plane is multiplied by, for the height at each of the (N, 2) places."""
        terms = np.ones((len(places), 3))
        terms[:, 1:] = 0 if self._centre is None else places - self._centre
        terms[~(np.abs(terms) < _REACH_M).all(axis=1)] = 0
        return terms
