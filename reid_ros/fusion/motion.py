"""Each vehicle's motion: a Kalman filter that takes every sighting at its own time."""

import numpy as np

from reid_ros.arrays import Bools, Floats, Ints
from reid_ros.fusion.matrices import inverses, sums_by, times
from reid_ros.fusion.tracks import Tracks
from reid_ros.fusion.vehicles import Vehicles

# Variance of the velocity gained in a second, in (m/s)^2. A standing vehicle can't swerve.
_STANDING_NOISE = 1.5
_NOISE_PER_SPEED = 0.8
_MAX_NOISE = 9.0
_UNKNOWN = np.diag([30.0**2, 30.0**2, 7.0**2, 7.0**2])
_MIN_HEADING_SPEED = 1.5
_MIN_HEADING_VARIANCE = 0.03
_MOVED_M = 4.0


def predict(vehicles: Vehicles, dt: float) -> None:
    step = np.eye(4) + dt * np.eye(4, k=2)
    speeds = np.hypot(vehicles.states[:, 2], vehicles.states[:, 3])
    noise = np.minimum(_STANDING_NOISE + _NOISE_PER_SPEED * speeds, _MAX_NOISE)
    shape = dt * np.diag([dt * dt / 3, dt * dt / 3, 1, 1])
    shape += dt * dt / 2 * (np.eye(4, k=2) + np.eye(4, k=-2))
    vehicles.states = vehicles.states @ step.T
    vehicles.covariances = step @ vehicles.covariances @ step.T + noise[:, None, None] * shape


def start(vehicles: Vehicles, tracks: Tracks) -> None:
    """Gives a place to vehicles that a calibrated camera sees for the first time."""
    new = ~vehicles.located[tracks.owners] & tracks.located & tracks.current
    if new.any():
        rows = tracks.owners[new]
        vehicles.states[rows, :2] = vehicles.starts[rows] = tracks.positions[new]
        vehicles.states[rows, 2:], vehicles.covariances[rows] = 0, _UNKNOWN


def correct(vehicles: Vehicles, tracks: Tracks, now_s: float) -> None:
    """Takes in this moment's sightings."""
    seen = (tracks.weights > 0) & tracks.located
    rows, groups = np.unique(tracks.owners[seen], return_inverse=True)
    if not len(rows):
        return
    lags = tracks.last_s[seen] - now_s
    views = np.eye(2, 4) + lags[:, None, None] * np.eye(2, 4, k=2)
    errors = tracks.positions[seen] - times(views, vehicles.states[rows[groups]])
    pulls = views.transpose(0, 2, 1) @ inverses(tracks.covariances[seen])
    information = np.linalg.inv(vehicles.covariances[rows]) + sums_by(
        groups, pulls @ views, len(rows)
    )
    covariances = np.linalg.inv(information)
    states = vehicles.states[rows] + times(
        covariances, sums_by(groups, times(pulls, errors), len(rows))
    )
    vehicles.states[rows], vehicles.covariances[rows] = states, covariances
    _note_travel(vehicles, rows, states, covariances)


def _note_travel(vehicles: Vehicles, rows: Ints, states: Floats, covariances: Floats) -> None:
    """A vehicle heads where it drives, and keeps that heading when it stops."""
    speeds2 = (states[:, 2:] ** 2).sum(axis=1)
    variances = (covariances[:, 2, 2] + covariances[:, 3, 3]) / 2 / np.maximum(speeds2, 1e-9)
    drives: Bools = (speeds2 > _MIN_HEADING_SPEED**2) & (variances < 0.3)
    vehicles.driven[rows[drives]] = True
    vehicles.headings[rows[drives]] = np.arctan2(states[drives, 3], states[drives, 2])
    vehicles.heading_variances[rows[drives]] = np.maximum(
        variances[drives] / 2, _MIN_HEADING_VARIANCE
    )
    travelled2 = ((states[:, :2] - vehicles.starts[rows]) ** 2).sum(axis=1)
    spread2 = covariances[:, 0, 0] + covariances[:, 1, 1]
    vehicles.moved[rows] |= drives & (travelled2 > _MOVED_M**2 + 9 * spread2)
