"""Decides from the links' evidence which vehicles are one."""

import numpy as np
from scipy.special import expit

from reid_ros.arrays import Bools, Floats, Ints
from reid_ros.fusion.existence import belief
from reid_ros.fusion.links import Links
from reid_ros.fusion.world import World
from reid_ros.labels import PEDESTRIAN

_SOLID_S = 1.0
_SOLID_SCORE = -0.5


def merges(world: World, links: Links, min_probability: float) -> list[tuple[int, int]]:
    """Pairs of vehicles' rows to merge, in order. Changes nothing."""
    min_odds, count = min_probability / (1 - min_probability), len(world.vehicles)
    owners = world.tracks.owners[links.tracks]
    foreign = owners != links.vehicles
    if not (links.evidence[foreign] > np.log(min_odds)).any():
        return []
    cells, scores = _scores(
        owners[foreign], links.vehicles[foreign], links.evidence[foreign], count
    )
    lost = world.watchers() == 0
    clashes = _clashes(world, lost)
    possible = (scores > 0) & ~clashes.ravel()[cells]
    (firsts, seconds), odds = np.divmod(cells[possible], count), np.exp(scores[possible])
    real = np.where(lost, 1, expit(belief(world)))
    sure = np.flatnonzero(odds >= min_odds * (1 + _rivalry(firsts, seconds, odds, real, clashes)))
    sure = sure[np.argsort(-(odds * real[firsts] * real[seconds])[sure], kind="stable")]

    against = (
        dict(zip(cells[scores < 0].tolist(), scores[scores < 0].tolist(), strict=True))
        if len(sure)
        else {}
    )
    groups: dict[int, list[int]] = {}
    chosen = []
    for a, b, margin in zip(
        firsts[sure].tolist(), seconds[sure].tolist(), np.log(odds[sure] / min_odds), strict=True
    ):
        ours, theirs = groups.setdefault(a, [a]), groups.setdefault(b, [b])
        if ours is not theirs and not any(
            clashes[x, y] or against.get(min(x, y) * count + max(x, y), 0) < -margin
            for x in ours
            for y in theirs
        ):
            chosen.append((a, b))
            ours += theirs
            groups.update(dict.fromkeys(theirs, ours))
    return chosen


def _scores(owners: Ints, others: Ints, evidence: Floats, count: int) -> tuple[Ints, Floats]:
    """Each linked pair of vehicles, as lower row * count + higher row, and its evidence."""
    cells, pairs = np.unique(
        np.minimum(owners, others) * count + np.maximum(owners, others), return_inverse=True
    )
    sides = 2 * pairs + (owners < others)
    sums, counts = (np.bincount(sides, weights, 2 * len(cells)) for weights in (evidence, None))
    there, back = (sums / np.maximum(counts, 1)).reshape(-1, 2).T
    # One track against a whole vehicle says more than the reverse, but either side may veto.
    return cells, np.maximum(np.maximum(there, back), 0) + np.minimum(np.minimum(there, back), 0)


def _rivalry(firsts: Ints, seconds: Ints, odds: Floats, real: Floats, clashes: Bools) -> Floats:
    """For each pair, the summed odds of other partners that can't be the same vehicle.

    A partner counts for less if it may be no vehicle at all, or has another partner of its own:
    one round of belief propagation.
    """
    count = len(odds)
    suitors, partners = np.concatenate([firsts, seconds]), np.concatenate([seconds, firsts])
    ours, rivals = _sharing(suitors)
    exclusive = clashes[partners[ours], partners[rivals]]
    ours, rivals = ours[exclusive], rivals[exclusive]
    wishes = np.tile(odds, 2) * real[partners]
    claims = wishes / (1 + np.roll(np.bincount(ours, wishes[rivals], 2 * count), count))
    totals = np.bincount(ours, claims[rivals], 2 * count) / real[partners]
    rivalry: Floats = totals[:count] + totals[count:]
    return rivalry


def _clashes(world: World, lost: Bools) -> Bools:
    """(vehicles, vehicles) which are known to differ: one camera saw both at once."""
    tracks = world.tracks
    # A short or doubtful track that has ended was probably a second box on one vehicle.
    solid = (tracks.last_s - tracks.first_s > _SOLID_S) & (tracks.scores > _SOLID_SCORE)
    rows = np.flatnonzero(tracks.current | solid)
    a, b = (rows[side] for side in _sharing(tracks.cameras[rows]))
    together = (tracks.first_s[a] <= tracks.last_s[b]) & (tracks.first_s[b] <= tracks.last_s[a])
    # So do two that were lost without having been merged, a person and a vehicle, and two carriers.
    clashes: Bools = lost[:, None] & lost
    walking = world.vehicles.labels == PEDESTRIAN
    clashes |= walking[:, None] != walking
    carriers = tracks.owners[tracks.carriers]
    clashes[carriers[:, None], carriers] = True
    clashes[tracks.owners[a[together]], tracks.owners[b[together]]] = True
    np.fill_diagonal(clashes, False)
    return clashes


def _sharing(keys: Ints) -> tuple[Ints, Ints]:
    """Every ordered pair of indices whose keys are equal."""
    order = np.argsort(keys, kind="stable")
    starts = np.searchsorted(keys[order], keys)
    sizes = np.searchsorted(keys[order], keys, side="right") - starts
    firsts = np.repeat(np.arange(len(keys)), sizes)
    return firsts, order[np.arange(len(firsts)) + (starts - np.cumsum(sizes) + sizes)[firsts]]
