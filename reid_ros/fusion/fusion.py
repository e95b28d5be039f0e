"""From reports to the merged list. It is causal, and has no clock of its own."""

from collections import Counter
from dataclasses import replace

import numpy as np

from reid_ros.arrays import Bools, Floats
from reid_ros.fusion import motion
from reid_ros.fusion.alignment import Alignment, CameraHealth
from reid_ros.fusion.appearance_evidence import AppearanceEvidence
from reid_ros.fusion.coverage import Coverage
from reid_ros.fusion.existence import update_existence
from reid_ros.fusion.intake import Intake, Sightings
from reid_ros.fusion.links import Links, candidates
from reid_ros.fusion.merging import merges
from reid_ros.fusion.moment import Moment
from reid_ros.fusion.position_evidence import RULED_OUT, PositionEvidence
from reid_ros.fusion.publication import Publication
from reid_ros.fusion.splitting import JUMPED_CHI2, LEAVE_BELOW, leavers
from reid_ros.fusion.survey import Survey
from reid_ros.fusion.synchronizer import ReportSet, Synchronizer
from reid_ros.fusion.timeline import Timeline
from reid_ros.fusion.world import World
from reid_ros.models.bundle import Bundle
from reid_ros.models.runtime import Device
from reid_ros.report import CameraReport
from reid_ros.settings import FusionSettings


class Fusion:
    """Without models, descriptors don't count."""

    def __init__(
        self,
        settings: FusionSettings,
        models: Bundle | None = None,
        device: Device = "cpu",
        first_id: int = 1,
    ) -> None:
        self.counts = Counter(
            merges=0, splits=0, reranked_pairs=0, decisions_changed_by_reranking=0
        )
        self._settings = settings
        self._appearance = None
        if models and settings.evidence != "position":
            self._appearance = AppearanceEvidence(models, device, settings.rerank)
        self._synchronizer = Synchronizer(settings)
        self._timeline = Timeline()
        self._alignment = Alignment()
        self._survey = Survey()
        self._publication = Publication(settings.existence_probability, first_id)
        self._start_anew()

    def add(self, report: CameraReport, arrival_ns: int) -> None:
        self._synchronizer.add(report, arrival_ns)

    def advance(self, now_ns: int, flush: bool = False) -> list[Moment]:
        """The moments that have closed by now. With `flush`, no report is left waiting."""
        moments = []
        while reports := self._synchronizer.pop(now_ns, flush):
            moments.append(self._fuse(reports))
        return moments

    def health(self) -> dict[str, CameraHealth]:
        """What has been learnt of each placed camera's errors."""
        return self._alignment.health()

    def _start_anew(self) -> None:
        self._world = World(self._alignment.ground)
        self._intake = Intake(self._world)
        self._position = PositionEvidence()
        self._coverage = Coverage()
        self._alignment.start_anew()
        self._survey.start_anew()

    def _fuse(self, closed: ReportSet) -> Moment:
        health = self.health()
        clocks = {name: camera.clock_offset_s for name, camera in health.items()}
        times_s, restarted = self._timeline.advance(closed, clocks)
        for name, camera in health.items():
            if camera.barred and self._survey.unlearn(name):
                self._alignment.forget(name)
        reports, remapped = self._survey.placed(closed.reports)
        closed = replace(closed, reports=reports)
        if remapped:
            self._alignment = Alignment()
        if restarted or remapped:
            self._start_anew()
        world = self._world
        dt, world.now_s = self._timeline.now_s - world.now_s, self._timeline.now_s
        world.forget_vehicles(self._settings.gallery_s)
        motion.predict(world.vehicles, dt)
        seen = self._intake.enter(closed.reports, np.array(times_s), closed.live)
        self._alignment.apply(world, closed.reports, seen)
        motion.start(world.vehicles, world.tracks)
        if self._appearance:
            for report, part in zip(closed.reports, seen.parts, strict=True):
                self._appearance.enter(world, report, seen.tracks[part])
        if world.tracks.current.any():
            self._associate(reports, seen)
        motion.correct(world.vehicles, world.tracks, world.now_s)
        for report in closed.reports:
            self._coverage.place(world.cameras[report.camera], report.geometry)
        live = np.array([name in closed.live for name in world.cameras], bool)
        update_existence(world, self._coverage, live & ~self._alignment.barred(world), dt)
        return self._publication.moment(
            world, closed, seen, self._timeline, mapped=not self._survey.own_map
        )

    def _associate(self, reports: list[CameraReport], seen: Sightings) -> None:
        world, tracks = self._world, self._world.tracks
        links = candidates(world)
        parts = np.zeros((len(links), 3))
        position, agreement = self._position.weigh(
            world, links, self._alignment.barred(world)[tracks.cameras]
        )
        self._alignment.teach(world, agreement)
        if self._settings.evidence != "appearance":
            parts[:, 0] = position
        if self._appearance:
            parts[:, 1], parts[:, 2] = self._appearance.weigh(world, links, parts[:, 0] > RULED_OUT)
        if self._settings.evidence != "appearance":
            self._survey.watch(world, reports, seen, links, parts[:, 1])
        links.evidence = parts.sum(axis=1)
        own = tracks.owners[links.tracks] == links.vehicles
        tracks.evidence[links.tracks[own]] = parts[own]

        leaving = leavers(world, links, agreement.surprises[links.tracks])
        if len(leaving):
            # A track doesn't return in the moment in which it left.
            left = own & np.isin(links.tracks, leaving)
            links.evidence[left] = np.minimum(links.evidence[left], 0)
            world.split(leaving, agreement.surprises[leaving] > JUMPED_CHI2)
            motion.start(world.vehicles, tracks)
        pairs = merges(world, links, self._settings.merge_probability)
        if parts[:, 2].any():
            self._count_reranking(links, parts[:, 2], own, pairs)
        if pairs:
            holders = world.merge(pairs)
            joined = np.flatnonzero(~own & (holders[links.vehicles] == tracks.owners[links.tracks]))
            joined = joined[np.argsort(links.evidence[joined])]
            tracks.evidence[links.tracks[joined]] = parts[joined]
        self.counts.update(merges=len(pairs), splits=len(leaving))

    def _count_reranking(
        self, links: Links, shifts: Floats, own: Bools, pairs: list[tuple[int, int]]
    ) -> None:
        """Decides the merges again as if there were no windshields."""
        changed = 0
        if shifts[~own].any():
            plain = Links(links.tracks, links.vehicles, links.evidence - shifts)
            changed = len(
                {*pairs} ^ {*merges(self._world, plain, self._settings.merge_probability)}
            )
        kept = (links.evidence[own] >= LEAVE_BELOW) != (
            (links.evidence - shifts)[own] >= LEAVE_BELOW
        )
        self.counts.update(
            reranked_pairs=int(np.count_nonzero(shifts)),
            decisions_changed_by_reranking=changed + int(kept.sum()),
        )
