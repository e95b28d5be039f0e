"""One Kalman update, for errors on the ground that are linear in a state."""

import numpy as np

from reid_ros.arrays import Floats


def updated(
    state: Floats, covariance: Floats, effects: Floats, errors: Floats, noise: Floats
) -> tuple[Floats, Floats]:
    """`effects` is (N, 2, states), `errors` (N, 2), and `noise` (N, 2, 2) their covariance."""
    count = len(effects)
    spread = np.zeros((count, 2, count, 2))
    spread[np.arange(count), :, np.arange(count)] = noise
    rows = effects.reshape(2 * count, -1)
    shared = rows @ covariance
    gain = np.linalg.solve(spread.reshape(2 * count, -1) + shared @ rows.T, shared).T
    covariance = covariance - gain @ shared
    return state + gain @ errors.ravel(), (covariance + covariance.T) / 2
