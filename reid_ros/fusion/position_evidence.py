"""What position says about each link, summed along the track."""

import numpy as np

from reid_ros.arrays import Bools, Floats, Ints
from reid_ros.fusion.links import Links
from reid_ros.fusion.matrices import EYE, determinants, inverses, sums_by, times
from reid_ros.fusion.world import World

# Another vehicle could be anywhere: one in this many square metres.
_AREA_PER_VEHICLE_M2 = 150.0
_TAIL_DEGREES = 6.0
# What no number of cameras averages away.
_FLOOR_SIGMA_M = 0.4
# A sighting's weight fades by this factor with each later one of full weight, which caps the sum.
_FADING = 0.75
# Tracks seldom begin out of nothing at the very place where a vehicle has just been lost.
_JUST_LOST = 1.5
_JUMP_CHI2 = 25.0
_KEY_BITS = 31


class PositionEvidence:
    def __init__(self) -> None:
        self._keys = np.array([np.iinfo(np.int64).max])
        self._sums = np.zeros(1)

    def weigh(self, world: World, links: Links) -> tuple[Floats, Floats]:
        """Each link's evidence, and its track's squared Mahalanobis distance from the prediction."""
        tracks, vehicles = world.tracks, world.vehicles
        rows, columns = links.tracks, links.vehicles
        own = tracks.owners[rows] == columns
        offsets, spreads, watched = _others(world, links, own)

        lags = (tracks.last_s[rows] - world.now_s)[:, None]
        states, covariances = vehicles.states[columns], vehicles.covariances[columns]
        misses = tracks.positions[rows] - states[:, :2] - lags * states[:, 2:]
        noise = tracks.covariances[rows] + _FLOOR_SIGMA_M**2 * EYE
        noise += lags[..., None] ** 2 * covariances[:, 2:, 2:]
        surprises = _chi2(misses, noise + covariances[:, :2, :2])
        spreads = noise + np.where(watched[:, None, None], spreads, covariances[:, :2, :2])
        ratios = np.log(_AREA_PER_VEHICLE_M2 / (2 * np.pi * np.sqrt(determinants(spreads))))
        ratios -= (_TAIL_DEGREES / 2 + 1) * np.log1p(
            _chi2(misses - offsets, spreads) / _TAIL_DEGREES
        )
        known = ~np.isnan(ratios)
        ratios[~known] = 0

        keys = _keys(tracks.serials[rows], vehicles.serials[columns])
        slots = np.searchsorted(self._keys, keys)
        remembered = self._keys[slots] == keys
        weights = np.where(remembered, tracks.weights[rows], 1)
        before = np.where(remembered, self._sums[slots], 0)
        # A long agreement must not outweigh a plain disagreement now.
        summed = np.minimum(before * _FADING**weights + weights * ratios, 3 * ratios + 9)
        # A prediction is the same guess in every frame, so it is no new evidence.
        lost = np.minimum(before, 0) + ratios + _JUST_LOST * known
        alone = np.where(surprises > _JUMP_CHI2, ratios, np.maximum(before, 0))
        evidence = np.where(watched, summed, np.where(own, alone, lost))

        unlinked = np.isin(
            self._keys >> _KEY_BITS, _keys(tracks.serials[~tracks.current], 0) >> _KEY_BITS
        )
        keys = np.concatenate([keys, self._keys[unlinked], self._keys[-1:]])
        sums = np.concatenate([np.where(watched, summed, before), self._sums[unlinked], [0]])
        stored = np.concatenate([watched | remembered, np.ones(unlinked.sum() + 1, bool)])
        order = np.flatnonzero(stored)[np.argsort(keys[stored])]
        self._keys, self._sums = keys[order], sums[order]
        return evidence, np.nan_to_num(surprises)


def _others(world: World, links: Links, own: Bools) -> tuple[Floats, Floats, Bools]:
    """Where each link's vehicle is by its current tracks, leaving out the link's own track.

    Returns the offset from the vehicle's prediction, its covariance, and whether any track is left.
    """
    tracks, vehicles = world.tracks, world.vehicles
    used = tracks.current & tracks.located
    lags = (tracks.last_s - world.now_s)[:, None]
    states = vehicles.states[tracks.owners]
    spreads = (
        tracks.covariances + lags[..., None] ** 2 * vehicles.covariances[tracks.owners, 2:, 2:]
    )
    information = inverses(spreads)
    pulls = times(information, tracks.positions - states[:, :2] - lags * states[:, 2:])
    terms = np.column_stack([information.reshape(-1, 4), pulls, used])
    terms[~used] = 0
    totals = sums_by(tracks.owners, terms, len(vehicles))[links.vehicles]
    totals -= own[:, None] * terms[links.tracks]
    watched = totals[:, 6] > 0.5
    totals[~watched] = (1, 0, 0, 1, 0, 0, 0)
    covariances = inverses(totals[:, :4].reshape(-1, 2, 2))
    return times(covariances, totals[:, 4:6]), covariances, watched


def _chi2(offsets: Floats, covariances: Floats) -> Floats:
    chi2: Floats = (offsets * times(inverses(covariances), offsets)).sum(axis=1)
    return chi2


def _keys(tracks: Ints, vehicles: Ints | int) -> Ints:
    mask = (1 << _KEY_BITS) - 1
    return (tracks & mask) << _KEY_BITS | (vehicles & mask)
