"""Decides from the links' evidence which tracks leave their vehicle, and which vehicles merge."""

import math
from collections import defaultdict

import numpy as np

from reid_ros.arrays import Bools, Floats, Ints
from reid_ros.fusion.links import Links
from reid_ros.fusion.world import World

LEAVE_BELOW = -0.5
_BETTER_BY = 3.0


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
    # Appearance alone doesn't take a vehicle's only track from it: a jump in position does.
    doubted &= shared | (surprises[own] > 9) | ~tracks.located[rows]
    doubted &= ~tracks.carriers[rows]

    # The worst comes first. Of two that disagree, the one that left the path or came later goes.
    order = np.lexsort((-tracks.first_s[rows], support - surprises[own] / 2))
    worst = order[doubted[order]]
    leaving = rows[worst[np.unique(tracks.owners[rows[worst]], return_index=True)[1]]]

    # Two boxes in one image are never one vehicle. The best supported stays.
    staying = rows[order[::-1]]
    if len(leaving):
        staying = staying[~np.isin(staying, leaving)]
    places = tracks.owners[staying] * (tracks.cameras.max(initial=0) + 1) + tracks.cameras[staying]
    clashing = np.delete(staying, np.unique(places, return_index=True)[1])
    return np.sort(np.concatenate([leaving, clashing]))


def merges(world: World, links: Links, min_probability: float) -> list[tuple[int, int]]:
    """Pairs of vehicles to merge, in order. Changes nothing."""
    scores = _pair_scores(world, links)
    likely = [pair for pair, score in scores.items() if score > 0]
    if not likely:
        return []
    spans = _Spans(world)
    firsts, seconds = np.array(likely).T
    partners: dict[int, dict[int, float]] = defaultdict(dict)
    possible = [
        pair for pair, clash in zip(likely, spans.clash(firsts, seconds), strict=True) if not clash
    ]
    for a, b in possible:
        partners[a][b] = partners[b][a] = scores[a, b]

    threshold = math.log(min_probability / (1 - min_probability))
    groups: dict[int, list[int]] = {row: [row] for row in partners}
    chosen = []
    for a, b in sorted(possible, key=lambda pair: -scores[pair]):
        ours, theirs = groups[a], groups[b]
        if scores[a, b] < threshold or ours is theirs or spans.clash(ours[0], theirs[0]):
            continue
        # A partner that can't be the same vehicle as this one competes with it.
        rivals = [
            score
            for row, group, other in ((a, ours, theirs), (b, theirs, ours))
            for rival, score in partners[row].items()
            if groups[rival] is not other
            and groups[rival] is not group
            and spans.clash(groups[rival][0], other[0])
            and not spans.clash(groups[rival][0], group[0])
        ]
        dissent = min(scores.get((min(x, y), max(x, y)), 0) for x in ours for y in theirs)
        log_odds = scores[a, b] + min(dissent, 0) - math.log1p(sum(map(math.exp, rivals)))
        if log_odds >= threshold:
            chosen.append((a, b))
            spans.join(ours[0], theirs[0])
            ours += theirs
            groups.update(dict.fromkeys(theirs, ours))
    return chosen


def _pair_scores(world: World, links: Links) -> dict[tuple[int, int], float]:
    """The log-likelihood ratio of each linked pair of vehicles, the lower row first."""
    count = len(world.vehicles)
    owners = world.tracks.owners[links.tracks]
    foreign = owners != links.vehicles
    owners, others, evidence = owners[foreign], links.vehicles[foreign], links.evidence[foreign]
    pairs, groups = np.unique(
        np.minimum(owners, others) * count + np.maximum(owners, others), return_inverse=True
    )
    sides = 2 * groups + (owners < others)
    with np.errstate(invalid="ignore"):
        means = np.bincount(sides, evidence, 2 * len(pairs)) / np.bincount(
            sides, None, 2 * len(pairs)
        )
    # One track against a whole vehicle says more than the reverse, but either side may veto.
    scores = np.fmax(means[::2], means[1::2]) + np.minimum(np.fmin(means[::2], means[1::2]), 0)
    lower, higher = np.divmod(pairs, max(count, 1))
    return dict(
        zip(zip(lower.tolist(), higher.tolist(), strict=True), scores.tolist(), strict=True)
    )


class _Spans:
    """When each camera saw each vehicle. Two that one camera saw at once are different."""

    def __init__(self, world: World) -> None:
        tracks = world.tracks
        shape = len(world.vehicles), tracks.cameras.max() + 3
        self._first, self._last = np.full(shape, np.inf), np.full(shape, -np.inf)
        np.minimum.at(self._first, (tracks.owners, tracks.cameras), tracks.first_s)
        np.maximum.at(self._last, (tracks.owners, tracks.cameras), tracks.last_s)
        # So are two carriers, and two that were lost without having been merged.
        for column, rows in ((-1, tracks.owners[tracks.carriers]), (-2, world.watchers() == 0)):
            self._first[rows, column] = self._last[rows, column] = 0

    def clash(self, a: Ints | int, b: Ints | int) -> Bools:
        overlap = (self._first[a] <= self._last[b]) & (self._first[b] <= self._last[a])
        clash: Bools = overlap.any(axis=-1)
        return clash

    def join(self, kept: int, gone: int) -> None:
        self._first[kept] = np.minimum(self._first[kept], self._first[gone])
        self._last[kept] = np.maximum(self._last[kept], self._last[gone])
