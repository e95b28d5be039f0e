"""What position says about each link, summed along the track."""

from dataclasses import dataclass

import numpy as np

from reid_ros.arrays import Bools, Floats, Ints
from reid_ros.fusion.gallery import lost_evidence
from reid_ros.fusion.likelihood import log_density, place_ratios
from reid_ros.fusion.links import Links
from reid_ros.fusion.matrices import EYE, chi_squared, inverses, sums_by, times
from reid_ros.fusion.world import World

# Where two cameras look, a vehicle is more often seen by both than by only one.
_SEEN_BY_BOTH = 1.0
# What no number of cameras averages away.
_FLOOR_SIGMA_M = 0.4
# A sighting's weight fades by this factor with each later one of full weight, which caps the sum.
_FADING = 0.75
# The motion filter allows for hard manoeuvres. Most vehicles out of sight just drive on.
_STEADY = 0.4
RULED_OUT = -4.0
"""Nothing makes up for this much disagreement in position, so nothing else is computed."""
_JUMP_CHI2 = 25.0
# Neighbours' velocities differ by about this much.
_TRAFFIC_SIGMA_MPS = 3.0
_SPEED_FLOOR_MPS = 1.0
_HOPEFUL = 1.5
_WOULD_MERGE = 2.5
_BARRED = -50.0
_KEY_BITS = 31


@dataclass(frozen=True)
class Agreement:
    """For each track, how it compares with the other cameras."""

    matched: Bools
    vehicles: Ints
    """The row of the vehicle that it is compared with."""
    places: Floats
    """(N, 2) from where that vehicle was expected to the track."""
    errors: Floats
    """(N, 2) from the track to where its vehicle's other tracks are, if it is matched."""
    spreads: Floats
    contested: Bools
    """Whether it is alone, near a vehicle that other cameras see and its own camera doesn't."""
    surprises: Floats
    """The squared Mahalanobis distance from where its vehicle was expected."""


class PositionEvidence:
    def __init__(self) -> None:
        self._keys = np.array([np.iinfo(np.int64).max])
        self._sums = np.zeros(1)

    def weigh(self, world: World, links: Links, barred: Bools) -> tuple[Floats, Agreement]:
        """`barred` tracks are kept from other cameras' vehicles."""
        tracks, vehicles = world.tracks, world.vehicles
        rows, columns = links.tracks, links.vehicles
        own = tracks.owners[rows] == columns
        offsets, spreads, watched = _others(world, links, own)

        lags = (tracks.last_s[rows] - world.now_s)[:, None]
        states, covariances = vehicles.states[columns], vehicles.covariances[columns]
        misses = tracks.positions[rows] - states[:, :2] - lags * states[:, 2:]
        noise = tracks.covariances[rows] + _FLOOR_SIGMA_M**2 * EYE
        noise += lags[..., None] ** 2 * covariances[:, 2:, 2:]
        predicted = covariances[:, :2, :2]
        spreads = noise + np.where(watched[:, None, None], spreads, _STEADY * predicted)
        errors = offsets - misses
        ratios = place_ratios(errors, spreads)
        known = ~np.isnan(ratios)
        ratios[~known] = 0

        keys = _keys(tracks.serials[rows], vehicles.serials[columns])
        slots = np.searchsorted(self._keys, keys)
        remembered = self._keys[slots] == keys
        weights = np.where(remembered, tracks.weights[rows], 1)
        before = np.where(remembered, self._sums[slots], 0)
        # A long agreement must not outweigh a plain disagreement now.
        summed = np.minimum(before * _FADING**weights + weights * ratios, 3 * ratios + 9)
        self._remember(
            world,
            keys[watched | remembered],
            np.where(watched, summed, before)[watched | remembered],
        )

        mine = np.zeros(len(tracks), np.int64)
        mine[rows[own]] = np.flatnonzero(own)
        surprises = np.nan_to_num(chi_squared(misses[mine], noise[mine] + predicted[mine]))
        alone = np.where(surprises[rows] > _JUMP_CHI2, ratios, np.maximum(before, 0))
        evidence = np.where(watched, summed + _SEEN_BY_BOTH * known, alone * own)
        lost = np.flatnonzero(~own & (world.watchers() == 0)[columns])
        # A prediction is the same guess in every frame, so it doesn't add up.
        by_prediction = np.where(known, np.minimum(before, 0) + ratios, np.nan)[lost]
        evidence[lost] = lost_evidence(world, rows[lost], columns[lost], by_prediction)
        open_ = ~own & known & (evidence > RULED_OUT)
        evidence[open_] += _velocity_ratios(world, links[open_])

        if barred.any():
            # Their best link stands in for a merge, so that their camera can find its way back.
            shunned = np.flatnonzero(barred[rows] & watched)
            shunned = shunned[np.argsort(evidence[shunned])]
            mine[rows[shunned]] = shunned
        matched = (
            watched[mine] & known[mine] & tracks.current & (evidence[mine] > barred * _WOULD_MERGE)
        )
        evidence[barred[rows] & watched] = _BARRED
        sees = world.sees()
        near = (
            watched
            & known
            & ~own
            & ~sees[columns, tracks.cameras[rows]]
            & (vehicles.existence[columns] > 2)
        )
        # A track that has a likely partner, and only waits for its rivals to fall away, agrees.
        hopeful = np.bincount(rows, near & (evidence > _HOPEFUL), len(tracks)) > 0
        contested = (np.bincount(rows, near, len(tracks)) > 0) & ~matched & ~hopeful
        return evidence, Agreement(
            matched, columns[mine], misses[mine], errors[mine], spreads[mine], contested, surprises
        )

    def _remember(self, world: World, keys: Ints, sums: Floats) -> None:
        """A track that is missing from its camera's newest image keeps its sums."""
        resting = _keys(world.tracks.serials[~world.tracks.current], 0)
        kept = np.isin(self._keys >> _KEY_BITS << _KEY_BITS, resting)
        kept[-1] = True
        keys, sums = (
            np.concatenate([keys, self._keys[kept]]),
            np.concatenate([sums, self._sums[kept]]),
        )
        order = np.argsort(keys, kind="stable")
        self._keys, self._sums = keys[order], sums[order]


def _others(world: World, links: Links, own: Bools) -> tuple[Floats, Floats, Bools]:
    """Where each link's vehicle is by its current tracks, leaving out the link's own track.

    Returns the offset from the vehicle's prediction, its covariance, and whether any track is left.
    """
    tracks, vehicles = world.tracks, world.vehicles
    used = tracks.current & tracks.located
    lags = (tracks.last_s - world.now_s)[:, None]
    states, covariances = vehicles.states[tracks.owners], vehicles.covariances[tracks.owners]
    information = inverses(tracks.covariances + lags[..., None] ** 2 * covariances[:, 2:, 2:])
    pulls = times(information, tracks.positions - states[:, :2] - lags * states[:, 2:])
    terms = np.column_stack([information.reshape(-1, 4), pulls, used])
    terms[~used] = 0
    totals = sums_by(tracks.owners, terms, len(vehicles))[links.vehicles]
    totals -= own[:, None] * terms[links.tracks]
    watched = totals[:, 6] > 0.5
    totals[~watched] = (1, 0, 0, 1, 0, 0, 0)
    covariances = inverses(totals[:, :4].reshape(-1, 2, 2))
    return (
        times(covariances, totals[:, 4:6]),
        covariances,
        watched,
    )


def _velocity_ratios(world: World, links: Links) -> Floats:
    """Whether the track's vehicle and the link's move more alike than neighbours do."""
    vehicles, owners = world.vehicles, world.tracks.owners[links.tracks]
    velocities, covariances = vehicles.states[:, 2:], vehicles.covariances[:, 2:, 2:]
    differences = velocities[owners] - velocities[links.vehicles]
    spreads = covariances[owners] + covariances[links.vehicles] + _SPEED_FLOOR_MPS**2 * EYE
    same = log_density(differences, spreads)
    return same - log_density(differences, spreads + _TRAFFIC_SIGMA_MPS**2 * EYE)


def _keys(tracks: Ints, vehicles: Ints | int) -> Ints:
    mask = (1 << _KEY_BITS) - 1
    return (tracks & mask) << _KEY_BITS | (vehicles & mask)
