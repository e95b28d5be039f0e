"""Decides from the links' evidence which vehicles are one."""

import numpy as np
from scipy.special import expit

from reid_ros.arrays import Bools, Floats, Ints
from reid_ros.fusion.existence import belief
from reid_ros.fusion.links import Links
from reid_ros.fusion.world import World

_SOLID_S = 1.0
_SOLID_SCORE = -0.5


def merges(world: World, links: Links, min_probability: float) -> list[tuple[int, int]]:
    """Pairs of vehicles' rows to merge, in order. Changes nothing."""
    min_odds = min_probability / (1 - min_probability)
    owners = world.tracks.owners[links.tracks]
    foreign = owners != links.vehicles
    if not (links.evidence[foreign] > np.log(min_odds)).any():
        return []
    hopeful = foreign & (links.evidence > 0)
    involved = np.zeros(len(world.vehicles), bool)
    involved[owners[hopeful]] = involved[links.vehicles[hopeful]] = True
    rows, places = np.flatnonzero(involved), np.cumsum(involved) - 1
    among = foreign & involved[owners] & involved[links.vehicles]
    scores = _scores(
        places[owners[among]], places[links.vehicles[among]], links.evidence[among], len(rows)
    )
    lost = (world.watchers() == 0)[rows]
    clashes = _clashes(world, involved, places, lost)

    # A pair competes with each partner that can't be the same vehicle. A partner counts for less
    # if it may be no vehicle at all, or has a partner of its own: one round of belief propagation.
    real = np.where(lost, 1, expit(belief(world)[rows]))
    odds = np.where((scores > 0) & ~clashes, np.exp(scores), 0)
    exclusive = clashes.astype(float)
    claims = odds * real / (1 + (odds * real) @ exclusive).T
    rivals = claims @ exclusive / real
    firsts, seconds = np.nonzero(np.triu(odds >= min_odds * (1 + rivals + rivals.T)))
    order = np.argsort(-odds[firsts, seconds] * real[firsts] * real[seconds], kind="stable")

    groups: dict[int, list[int]] = {}
    chosen = []
    for a, b in zip(firsts[order].tolist(), seconds[order].tolist(), strict=True):
        ours, theirs = groups.setdefault(a, [a]), groups.setdefault(b, [b])
        if ours is not theirs and not any(
            clashes[x, y] or odds[a, b] * np.exp(scores[x, y]) < min_odds
            for x in ours
            for y in theirs
        ):
            chosen.append((int(rows[a]), int(rows[b])))
            ours += theirs
            groups.update(dict.fromkeys(theirs, ours))
    return chosen


def _scores(owners: Ints, others: Ints, evidence: Floats, count: int) -> Floats:
    """(count, count) the log-likelihood ratio of each pair of vehicles. 0 without a link."""
    cells = owners * count + others
    sums, counts = (np.bincount(cells, weights, count * count) for weights in (evidence, None))
    means = (sums / np.maximum(counts, 1)).reshape(count, count)
    # One track against a whole vehicle says more than the reverse, but either side may veto.
    scores: Floats = np.maximum(np.maximum(means, means.T), 0) + np.minimum(
        np.minimum(means, means.T), 0
    )
    return scores


def _clashes(world: World, involved: Bools, places: Ints, lost: Bools) -> Bools:
    """Which of the involved vehicles are known to differ: one camera saw both at once."""
    tracks = world.tracks
    # A short or doubtful track that has ended was probably a second box on one vehicle.
    solid = (tracks.last_s - tracks.first_s > _SOLID_S) & (tracks.scores > _SOLID_SCORE)
    rows = np.flatnonzero((tracks.current | solid) & involved[tracks.owners])
    owners, cameras = places[tracks.owners[rows]], tracks.cameras[rows]
    began = tracks.first_s[rows, None] <= tracks.last_s[rows]
    a, b = np.nonzero((cameras[:, None] == cameras) & began & began.T)
    # So do two carriers, and two that were lost without having been merged.
    carries = np.zeros(len(lost), bool)
    carries[owners[tracks.carriers[rows]]] = True
    clashes: Bools = (lost[:, None] & lost) | (carries[:, None] & carries)
    clashes[owners[a], owners[b]] = True
    np.fill_diagonal(clashes, False)
    return clashes
