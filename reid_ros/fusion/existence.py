"""Whether each vehicle is real, or something that one camera imagines."""

import numpy as np

from reid_ros.arrays import Bools, Floats, Ints
from reid_ros.fusion.coverage import Coverage
from reid_ros.fusion.world import World

# All in log-odds.
_LASTING = 1.2
_LASTING_S = 2.0
_PER_FURTHER_CAMERA = 1.5
_MOVED = 0.7
_DENIAL_IF_MOVED = 1.3
_MOST_DENIAL = 6.0
_MOST = 5.0
_LOST_PER_S = 8.0
_BEST_RATE = 0.95
_SAME_SPOT_M = 3.5
_IN_FRONT_M = 2.0


def belief(world: World) -> Floats:
    """(vehicles,) the log-odds by the cameras that see each one now. -inf where none does."""
    tracks, vehicles = world.tracks, world.vehicles
    best = np.full(len(vehicles), -np.inf)
    np.maximum.at(best, tracks.owners[tracks.current], tracks.scores[tracks.current])
    lasting = _LASTING * np.clip((vehicles.last_s - vehicles.first_s) / _LASTING_S, 0, 1)
    further = _PER_FURTHER_CAMERA * (world.watchers() - 1)
    log_odds: Floats = best + lasting + further + _MOVED * vehicles.moved
    return log_odds


def update_existence(world: World, coverage: Coverage, trusted: Bools, dt: float) -> None:
    """`trusted` is by camera number: those that are live, and agree with the others."""
    vehicles, sees = world.vehicles, world.sees()
    watchers, log_odds = sees.sum(axis=1), belief(world)
    rows = np.flatnonzero(watchers > 0)
    cells = coverage.cells(vehicles.states[rows, :2])

    lone = (watchers[rows] == 1) & sees[rows][:, trusted].any(axis=1)
    rates = coverage.rates(cells[lone]) * (trusted & ~sees[rows[lone]])
    # Moving shows that it is no road marking, but a part of another vehicle moves too.
    weights = np.where(vehicles.moved[rows[lone]], _DENIAL_IF_MOVED, 1)
    log_odds[rows[lone]] -= weights * _denial(world, coverage, rows[lone], rates, sees)
    vehicles.existence = np.where(
        watchers > 0, np.minimum(log_odds, _MOST), vehicles.existence - _LOST_PER_S * dt
    )
    teachers = vehicles.moved[rows] & (log_odds[rows] > 2)
    coverage.learn(cells, teachers[:, None] & trusted, sees[rows], min(dt, 1))


def _denial(world: World, coverage: Coverage, rows: Ints, rates: Floats, sees: Bools) -> Floats:
    """For vehicles that one camera sees, the evidence from others that should see them too."""
    vehicles = world.vehicles
    which, cameras = np.nonzero(rates > 0.2)
    if not len(which):
        return np.zeros(len(rows))
    origins, places = coverage.origins[cameras], vehicles.states[rows[which], :2]
    sights = places - origins[:, :2]
    ranges = np.hypot(*sights.T)
    own_ranges = np.hypot(*(places - coverage.origins[sees[rows[which]].argmax(axis=1), :2]).T)

    # Each denial against each vehicle that the denying camera does see.
    pairs, others = np.nonzero(sees.T[cameras])
    offsets = vehicles.states[others, :2] - places[pairs]
    directions = sights[pairs] / ranges[pairs, None]
    nearer = -(offsets * directions).sum(axis=1)
    aside = np.abs(offsets[:, 0] * directions[:, 1] - offsets[:, 1] * directions[:, 0])
    length, _, height = vehicles.sizes[others].T
    sight_height = 0.7 + (origins[pairs, 2] - 0.7) * (nearer - length / 3) / ranges[pairs]
    hides = (nearer > _IN_FRONT_M) & (aside < length / 2) & (sight_height < height)
    # A box at the same spot may be this vehicle, not merged. The nearer camera's version stays.
    doubles = (np.hypot(nearer, aside) < _SAME_SPOT_M) & ~(ranges < own_ranges)[pairs]
    doubles &= sees[others].sum(axis=1) == 1
    clear = np.bincount(pairs, hides | doubles, len(which)) == 0
    evidence = -np.log1p(-_BEST_RATE * rates[which, cameras]) * clear
    return np.minimum(np.bincount(which, evidence, len(rows)), _MOST_DENIAL)
