"""Decides from the links' evidence which tracks leave their vehicle."""

import numpy as np

from reid_ros.arrays import Floats, Ints
from reid_ros.fusion.links import Links
from reid_ros.fusion.world import World

LEAVE_BELOW = -0.5
JUMPED_CHI2 = 9.0
_BETTER_BY = 3.0
_SURER_BY = 0.5


def leavers(world: World, links: Links, surprises: Floats) -> Ints:
    """The tracks that no longer belong to their vehicle: one per vehicle, but for clashes."""
    tracks = world.tracks
    own = tracks.owners[links.tracks] == links.vehicles
    rows, support = links.tracks[own], links.evidence[own]
    watchers = world.watchers()
    best = np.full(len(tracks), -np.inf)
    rivals = ~own & (watchers[links.vehicles] > 0)
    np.maximum.at(best, links.tracks[rivals], links.evidence[rivals])
    shared = watchers[tracks.owners[rows]] > 1
    doubted = (support < LEAVE_BELOW) | (
        shared & (best[rows] > np.maximum(support, 0) + _BETTER_BY)
    )
    # A doubtful box makes way for a surer one of its image that fits the vehicle as well.
    places = links.vehicles * len(world.cameras) + tracks.cameras[links.tracks]
    eager = ~own & (links.evidence > _BETTER_BY) & (watchers[tracks.owners[links.tracks]] == 1)
    surest = np.full(len(watchers) * len(world.cameras), -np.inf)
    np.maximum.at(
        surest, places[eager], tracks.scores[links.tracks[eager]] + links.evidence[eager] / 2
    )
    doubted |= shared & (surest[places[own]] > tracks.scores[rows] + support / 2 + _SURER_BY)
    # Appearance alone doesn't take a vehicle's only track from it: a jump in position does.
    doubted &= shared | (surprises[own] > JUMPED_CHI2) | ~tracks.located[rows]
    doubted &= ~tracks.carriers[rows]

    # The worst comes first. Of two that disagree, the one that left the path or came later goes.
    order = np.lexsort((-tracks.first_s[rows], support - surprises[own] / 2))
    worst = order[doubted[order]]
    leaving = rows[worst[np.unique(tracks.owners[rows[worst]], return_index=True)[1]]]

    # Two boxes in one image are never one vehicle. The best supported stays.
    staying = rows[order[::-1]]
    if len(leaving):
        staying = staying[~np.isin(staying, leaving)]
    places = tracks.owners[staying] * len(world.cameras) + tracks.cameras[staying]
    clashing = np.delete(staying, np.unique(places, return_index=True)[1])
    return np.sort(np.concatenate([leaving, clashing]))
