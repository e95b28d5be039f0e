"""Decides from the links' evidence which tracks leave their vehicle, and which vehicles merge."""

import math
from collections import defaultdict

import numpy as np
from scipy.special import log_expit

from reid_ros.arrays import Floats, Ints
from reid_ros.fusion.existence import belief
from reid_ros.fusion.links import Links
from reid_ros.fusion.world import World

LEAVE_BELOW = -0.5
_BETTER_BY = 3.0
_SURER_BY = 0.5
_SOLID_S = 1.0
_SOLID_SCORE = 2.0
# Two carriers are different vehicles, and so are two that were lost without having been merged.
_CARRIERS, _LOST = -1, -2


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
    places = tracks.owners[staying] * len(world.cameras) + tracks.cameras[staying]
    clashing = np.delete(staying, np.unique(places, return_index=True)[1])
    return np.sort(np.concatenate([leaving, clashing]))


def merges(world: World, links: Links, min_probability: float) -> list[tuple[int, int]]:
    """Pairs of vehicles to merge, in order. Changes nothing."""
    scores = _pair_scores(world, links)
    likely = [pair for pair, score in scores.items() if score > 0]
    if not likely:
        return []
    spans = _Spans(world)
    partners: dict[int, dict[int, float]] = defaultdict(dict)
    possible = [pair for pair in likely if not spans.clash(*pair)]
    for a, b in possible:
        partners[a][b] = partners[b][a] = scores[a, b]

    # What may be no vehicle at all is a weak rival, and chooses last.
    log_real = np.where(world.watchers() > 0, log_expit(belief(world)), 0).tolist()
    threshold = math.log(min_probability / (1 - min_probability))
    groups: dict[int, list[int]] = {row: [row] for row in partners}

    def competitors(row: int, group: list[int]) -> list[int]:
        """The row's partners that can't be the same vehicle as the group."""
        return [
            rival
            for rival in partners[row]
            if groups[rival] is not group
            and groups[rival] is not groups[row]
            and spans.clash(groups[rival][0], group[0])
            and not spans.clash(groups[rival][0], groups[row][0])
        ]

    def claim(row: int, rival: int) -> float:
        """The odds that the rival is the row's, given what else the rival may be."""
        elsewhere = (
            partners[rival][other] + log_real[other] for other in competitors(rival, groups[row])
        )
        return math.exp(partners[row][rival] + log_real[rival]) / (
            1 + sum(map(math.exp, elsewhere))
        )

    chosen = []
    for a, b in sorted(
        possible, key=lambda pair: -scores[pair] - log_real[pair[0]] - log_real[pair[1]]
    ):
        ours, theirs = groups[a], groups[b]
        if scores[a, b] < threshold or ours is theirs or spans.clash(ours[0], theirs[0]):
            continue
        rivals = sum(
            claim(row, rival) / math.exp(max(log_real[member] for member in other))
            for row, other in ((a, theirs), (b, ours))
            for rival in competitors(row, other)
        )
        dissent = min(scores.get((min(x, y), max(x, y)), 0) for x in ours for y in theirs)
        log_odds = scores[a, b] + min(dissent, 0) - math.log1p(rivals)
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
        self._spans: defaultdict[int, dict[int, tuple[float, float]]] = defaultdict(dict)
        # A short or doubtful track that has ended was probably a second box on one vehicle.
        solid = (tracks.last_s - tracks.first_s > _SOLID_S) & (tracks.scores > _SOLID_SCORE)
        counted = np.flatnonzero(tracks.current | solid)
        for row, camera, first, last, carrier in zip(
            *(
                column[counted].tolist()
                for column in (
                    tracks.owners,
                    tracks.cameras,
                    tracks.first_s,
                    tracks.last_s,
                    tracks.carriers,
                )
            ),
            strict=True,
        ):
            self._add(row, camera, first, last)
            if carrier:
                self._add(row, _CARRIERS, 0, 0)
        for row in np.flatnonzero(world.watchers() == 0).tolist():
            self._add(row, _LOST, 0, 0)

    def clash(self, a: int, b: int) -> bool:
        theirs = self._spans[b]
        return any(
            camera in theirs and first <= theirs[camera][1] and theirs[camera][0] <= last
            for camera, (first, last) in self._spans[a].items()
        )

    def join(self, kept: int, gone: int) -> None:
        for camera, span in self._spans[gone].items():
            self._add(kept, camera, *span)

    def _add(self, row: int, camera: int, first: float, last: float) -> None:
        held = self._spans[row].get(camera, (first, last))
        self._spans[row][camera] = min(first, held[0]), max(last, held[1])
