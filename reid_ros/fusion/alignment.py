"""Learns how one camera's clock and calibration are off, from the vehicles that others see too.

The error on the ground is linear in the state: a shift, a turn, a clock offset, a change of scale,
and smooth bumps over the image for what a hill or a wrong lens does. A Kalman filter tracks it.
"""

from dataclasses import dataclass

import numpy as np

from reid_ros.arrays import Floats
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.fusion.kalman import updated

_GRID = np.stack(np.meshgrid(np.linspace(0, 1, 5), np.linspace(0, 1, 4)), axis=2).reshape(-1, 2)
_BUMP_WIDTH = np.array([0.2, 0.27])
CLOCK = 3
POSE = slice(0, 7)
"""East and north in metres, the turn, the clock in seconds, the scale, and two tilts."""
STATES = 7 + 2 * len(_GRID)

_USUAL = np.array([0.4, 0.4, 0.01, 0.05, 0.015, 0.005, 0.005])
_USUAL_MOVING = np.array([1.2, 1.2, 0.015, 0.05, 0.04, 0, 0])
_WORST = np.array([3.0, 3.0, 0.05, 0.7, 0.1, 0.03, 0.03])
# Seconds in which what was learnt fades, if nothing confirms it.
_MEMORY_S = 100.0
_MEMORY_MOVING_S = 8.0
_BUMP_MEMORY_S = 1000.0
_DOUBT_S = 4.0
# Of the range, along the line of sight and across it. A homography can't hold a lens's distortion.
_BUMPS = (0.015, 0.005)
_BUMPS_OF_HOMOGRAPHY = (0.05, 0.02)
_MAX_SLANT = 6.0
_AGREEMENT_SIGHTINGS = 20.0
_FAIR_AGREEMENT = 0.5
_HOPELESS_AGREEMENT = 0.2


@dataclass(frozen=True)
class CameraHealth:
    shift_m: tuple[float, float]
    turn_deg: float
    clock_offset_s: float
    agreement: float
    """The share of its vehicles, where other cameras see some too, that match theirs."""
    barred: bool
    """Whether it disagrees beyond repair, and so is not merged with the others."""


def sensitivities(places: Floats, sights: Floats, heights: Floats, velocities: Floats) -> Floats:
    """(N, 2, STATES) how the state moves each sighting on the ground.

    `places` are in the image, from 0 to 1, and `sights` run from the camera to the vehicles.
    """
    across = sights[:, ::-1] * (-1, 1)
    bumps = np.exp(-0.5 * (((places[:, None] - _GRID) / _BUMP_WIDTH) ** 2).sum(axis=2))[:, None]
    rows = np.empty((len(places), 2, STATES))
    rows[..., :2] = np.eye(2)
    rows[..., 2], rows[..., CLOCK], rows[..., 4] = across, -velocities, sights
    # Ground that is higher than it was taken to be brings a vehicle nearer, by the same share.
    slants = sights / np.maximum(heights, np.hypot(*sights.T) / _MAX_SLANT)[:, None]
    rows[..., 5:7] = -sights[..., None] * slants[:, None]
    rows[..., 7 : 7 + len(_GRID)] = sights[..., None] * bumps
    rows[..., 7 + len(_GRID) :] = across[..., None] * bumps
    return rows


class Alignment:
    def __init__(self, geometry: CameraGeometry) -> None:
        self.kind = kind_of(geometry)
        self.origin = geometry.origin[:2]
        moving, homography = self.kind
        along, across = _BUMPS_OF_HOMOGRAPHY if homography else _BUMPS
        bumps = np.repeat([along, across], len(_GRID))
        self._usual = np.concatenate([_USUAL_MOVING if moving else _USUAL, bumps]) ** 2
        self._memory_s = np.full(STATES, _BUMP_MEMORY_S)
        self._memory_s[POSE] = _MEMORY_S
        self._memory_s[:3] = _MEMORY_MOVING_S if moving else _MEMORY_S
        self.state = np.zeros(STATES)
        self.covariance = np.diag(self._usual)
        self.agreement = _FAIR_AGREEMENT
        self.barred = False

    @property
    def health(self) -> CameraHealth:
        east, north, turn, clock = self.state[:4].tolist()
        return CameraHealth(
            (east, north), float(np.degrees(turn)), clock, float(self.agreement), self.barred
        )

    def age(self, dt: float, matched: float, unmatched: float) -> None:
        """A camera whose vehicles stop matching has been knocked, or its clock has jumped."""
        count = matched + unmatched
        self.agreement += (matched - count * self.agreement) / (count + _AGREEMENT_SIGHTINGS)
        self.barred = bool(
            self.agreement < (_FAIR_AGREEMENT if self.barred else _HOPELESS_AGREEMENT)
        )
        variances = self.covariance.diagonal()
        growth = np.maximum(self._usual - variances, 0) * np.minimum(dt / self._memory_s, 1)
        doubt = max(1 - self.agreement / _FAIR_AGREEMENT, 0) * min(unmatched, 1)
        growth[POSE] += np.maximum(_WORST**2 - variances[POSE], 0) * doubt * min(dt / _DOUBT_S, 1)
        self.covariance += np.diag(growth)

    def learn(self, effects: Floats, errors: Floats, noise: Floats) -> None:
        """`errors` (N, 2) lead from its sightings to the others', with covariance `noise`."""
        self.state, self.covariance = updated(self.state, self.covariance, effects, errors, noise)


def kind_of(geometry: CameraGeometry) -> tuple[bool, bool]:
    return bool(geometry.carrier), geometry.homography is not None
