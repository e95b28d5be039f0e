"""Whether each vehicle is real, or something that a detector imagines."""

import numpy as np

from reid_ros.fusion.world import World

# DETR's score for a box that is as likely a vehicle as not, in log-odds.
_EVEN_SCORE = 2.0
_PER_FURTHER_CAMERA = 1.0
_MOVED = 2.0
_MOST = 5.0
_LOST_PER_S = 6.0


def update_existence(world: World, dt: float) -> None:
    tracks, vehicles = world.tracks, world.vehicles
    watchers = world.watchers()
    best = np.full(len(vehicles), -np.inf)
    np.maximum.at(best, tracks.owners[tracks.current], tracks.scores[tracks.current])
    seen = best - _EVEN_SCORE + _PER_FURTHER_CAMERA * (watchers - 1) + _MOVED * vehicles.moved
    vehicles.existence = np.where(
        watchers > 0, np.minimum(seen, _MOST), vehicles.existence - _LOST_PER_S * dt
    )
