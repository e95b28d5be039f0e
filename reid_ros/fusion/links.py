"""Links: the pairs of a camera track and a vehicle that it may show."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from reid_ros.arrays import Floats, Ints
from reid_ros.fusion.world import World
from reid_ros.table import Table

_REACH_M = 14.0
_SLOW_MPS = 2.0
# Only a vehicle that has just appeared can be one that was lost far away.
_NEWCOMER_S = 3.0
_FIRST_LOOKS = 2.5


@dataclass
class Links(Table):
    tracks: Ints
    vehicles: Ints
    evidence: Floats
    """The log-likelihood ratio for "the same vehicle"."""


def candidates(world: World) -> Links:
    """Every current track with its own vehicle, and with those that position doesn't rule out."""
    tracks, vehicles = world.tracks, world.vehicles
    current, located = np.flatnonzero(tracks.current), tracks.located
    # What was never listed, and is out of sight, has nothing to hand on.
    wanted = (vehicles.ids > 0) | (world.watchers() > 0)
    placed = np.flatnonzero(vehicles.located & wanted)
    here = current[located[current]]
    # A vehicle that was slow when it was lost is looked for where it was.
    speeds = np.hypot(*vehicles.states[placed, 2:].T)[:, None]
    gone_s = np.where(speeds < _SLOW_MPS, world.now_s - vehicles.last_s[placed, None], 0)
    places = vehicles.states[placed, :2] - gone_s * vehicles.states[placed, 2:]
    near = cKDTree(tracks.positions[here], balanced_tree=False).sparse_distance_matrix(
        cKDTree(places, balanced_tree=False), _REACH_M, output_type="ndarray"
    )
    count = len(vehicles)
    newcomers = here[vehicles.first_s[tracks.owners[here]] > world.now_s - _NEWCOMER_S]
    newcomers = newcomers[tracks.look_counts[newcomers] > _FIRST_LOOKS]
    vague = (vehicles.covariances[:, 0, 0] > _REACH_M) & (vehicles.look_counts > 0) & vehicles.moved
    everywhere = (
        (current[~located[current]], np.flatnonzero(wanted)),
        (here, np.flatnonzero(~vehicles.located & wanted)),
        (newcomers, np.flatnonzero(vague & wanted)),
    )
    pairs = np.sort(
        np.concatenate(
            [
                current * count + tracks.owners[current],
                here[near["i"]] * count + placed[near["j"]],
                *((rows[:, None] * count + columns).ravel() for rows, columns in everywhere),
            ]
        )
    )
    pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    return Links(*np.divmod(pairs, max(count, 1)), np.zeros(len(pairs)))
