"""What a hill or a wrong lens does to a camera: smooth bumps over its image, Kalman filtered."""

import numpy as np

from reid_ros.core.arrays import Floats
from reid_ros.fusion.corrections import BUMPS

# Of the range, along the line of sight and across it.
_USUAL = np.array([0.012, 0.004])
# A homography can't hold a lens's distortion, so its bumps may prove this much larger.
_WORST_OF_HOMOGRAPHY = np.array([0.05, 0.02])
_MEMORY_S = 100.0


class Warp:
    def __init__(self, homography: bool) -> None:
        self.usual = np.repeat(_USUAL, BUMPS) ** 2
        self._homography = homography
        self.values = np.zeros(len(self.usual))
        self.covariance = np.diag(self.usual)

    def learn(self, dt: float, effects: Floats, errors: Floats, noise: Floats) -> None:
        """`errors` (N, 2) lead from its measurements to the others', with covariance `noise`."""
        count = len(effects)
        # Bumps that all cameras share can't be seen, so what isn't confirmed must die away.
        kept = np.exp(-dt / _MEMORY_S)
        covariance = kept**2 * self.covariance + np.diag((1 - kept**2) * self.usual)
        errors = errors + (1 - kept) * effects @ self.values
        spread = np.zeros((count, 2, count, 2))
        spread[np.arange(count), :, np.arange(count)] = noise
        rows = effects.reshape(2 * count, -1)
        shared = rows @ covariance
        gain = np.linalg.solve(spread.reshape(2 * count, -1) + shared @ rows.T, shared).T
        covariance -= gain @ shared
        self.values = kept * self.values + gain @ errors.ravel()
        self.covariance = (covariance + covariance.T) / 2
        if self._homography:
            self._widen()

    def _widen(self) -> None:
        """To the size of the bumps that measurements have shown. Undue doubt costs accuracy."""
        shown = (1 - self.covariance.diagonal() / self.usual).reshape(2, -1).sum(axis=1)
        squares = (self.values**2).reshape(2, -1).sum(axis=1)
        found = np.minimum((_USUAL**2 + squares) / (1 + shown), _WORST_OF_HOMOGRAPHY**2)
        more = np.maximum(np.repeat(found, BUMPS) - self.usual, 0)
        self.usual = self.usual + more
        self.covariance += np.diag(more)
