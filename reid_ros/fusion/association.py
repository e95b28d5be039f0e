"""One round of association: weigh every link, then split and merge."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from reid_ros.arrays import Bools, Floats
from reid_ros.fusion import motion
from reid_ros.fusion.appearance_evidence import AppearanceEvidence
from reid_ros.fusion.links import Links, candidates
from reid_ros.fusion.merging import merges
from reid_ros.fusion.position_evidence import RULED_OUT, Agreement, PositionEvidence
from reid_ros.fusion.splitting import JUMPED_CHI2, LEAVE_BELOW, leavers
from reid_ros.fusion.world import World
from reid_ros.settings import FusionSettings

POSITION, SIAMESE, RERANKING = range(3)


@dataclass(frozen=True)
class Weighing:
    links: Links
    parts: Floats
    """(links, 3) the evidence of position, of the Siamese score and of C2F."""
    agreement: Agreement


class Association:
    def __init__(self, settings: FusionSettings, appearance: AppearanceEvidence | None) -> None:
        self.counts = Counter(
            merges=0, splits=0, reranked_pairs=0, decisions_changed_by_reranking=0
        )
        self.settings = settings
        self._appearance = appearance
        self.start_anew()

    def start_anew(self) -> None:
        self._position = PositionEvidence()

    def weigh(self, world: World, barred: Bools) -> Weighing:
        """`barred` is by camera number."""
        links = candidates(world)
        parts = np.zeros((len(links), 3))
        position, agreement = self._position.weigh(world, links, barred[world.tracks.cameras])
        if self.settings.evidence != "appearance":
            parts[:, POSITION] = position
        if self._appearance:
            still_open = parts[:, POSITION] > RULED_OUT
            parts[:, SIAMESE], parts[:, RERANKING] = self._appearance.weigh(
                world, links, still_open
            )
        links.evidence = parts.sum(axis=1)
        return Weighing(links, parts, agreement)

    def decide(self, world: World, weighing: Weighing) -> None:
        tracks, links, parts = world.tracks, weighing.links, weighing.parts
        own = tracks.owners[links.tracks] == links.vehicles
        tracks.evidence[links.tracks[own]] = parts[own]

        surprises = weighing.agreement.surprises
        leaving = leavers(world, links, surprises[links.tracks])
        if len(leaving):
            # A track doesn't return in the moment in which it left.
            left = own & np.isin(links.tracks, leaving)
            links.evidence[left] = np.minimum(links.evidence[left], 0)
            world.split(leaving, surprises[leaving] > JUMPED_CHI2)
            motion.start(world.vehicles, tracks)

        pairs = merges(world, links, self.settings.merge_probability)
        if parts[:, RERANKING].any():
            self._count_reranking(world, weighing, own, pairs)
        if pairs:
            holders = world.merge(pairs)
            joined = np.flatnonzero(~own & (holders[links.vehicles] == tracks.owners[links.tracks]))
            joined = joined[np.argsort(links.evidence[joined])]
            tracks.evidence[links.tracks[joined]] = parts[joined]
        self.counts.update(merges=len(pairs), splits=len(leaving))

    def _count_reranking(
        self, world: World, weighing: Weighing, own: Bools, pairs: list[tuple[int, int]]
    ) -> None:
        """Decides again as if there were no windshields."""
        links, shifts = weighing.links, weighing.parts[:, RERANKING]
        plain = Links(links.tracks, links.vehicles, links.evidence - shifts)
        stays, would_stay = (each.evidence[own] >= LEAVE_BELOW for each in (links, plain))
        changed = int((stays != would_stay).sum())
        if shifts[~own].any():
            changed += len({*pairs} ^ {*merges(world, plain, self.settings.merge_probability)})
        self.counts.update(
            reranked_pairs=int(np.count_nonzero(shifts)), decisions_changed_by_reranking=changed
        )
