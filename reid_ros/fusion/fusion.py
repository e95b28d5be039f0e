"""From reports to the merged list. It is causal, and has no clock of its own."""

from dataclasses import replace

import numpy as np

from reid_ros.fusion import motion
from reid_ros.fusion.admission import Admission
from reid_ros.fusion.alignment import Alignment, CameraHealth
from reid_ros.fusion.appearance_evidence import AppearanceEvidence
from reid_ros.fusion.association import SIAMESE, Association
from reid_ros.fusion.coverage import Coverage
from reid_ros.fusion.existence import update_existence
from reid_ros.fusion.intake import Intake
from reid_ros.fusion.moment import Moment
from reid_ros.fusion.publication import Publication
from reid_ros.fusion.survey import Survey
from reid_ros.fusion.synchronizer import ReportSet, Synchronizer
from reid_ros.fusion.timeline import Timeline
from reid_ros.fusion.world import World
from reid_ros.models.bundle import Bundle
from reid_ros.models.runtime import Device
from reid_ros.report import CameraReport
from reid_ros.settings import FusionSettings

# The world and the alignment hold a column for every camera that they have ever heard.
_MAX_DEPARTED = 64


class Fusion:
    """Without models, descriptors don't count."""

    def __init__(
        self,
        settings: FusionSettings,
        models: Bundle | None = None,
        device: Device = "cpu",
        first_id: int = 1,
    ) -> None:
        self._settings = settings
        self._appearance = None
        if models and settings.evidence != "position":
            self._appearance = AppearanceEvidence(models, device, settings.rerank)
        self._association = Association(settings, self._appearance)
        self.counts = self._association.counts
        self.admission = Admission(settings, self._appearance.misfit if self._appearance else None)
        self._departed: set[str] = set()
        self._synchronizer = Synchronizer(settings)
        self.timeline = Timeline()
        self._alignment = Alignment()
        self.survey = Survey()
        self._publication = Publication(settings.existence_probability, first_id)
        self._start_anew()

    def add(self, report: CameraReport, arrival_ns: int) -> None:
        if self.admit(report, arrival_ns):
            self._synchronizer.add(report, arrival_ns)

    def admit(self, report: CameraReport, arrival_ns: int) -> bool:
        """Whether the report is to be fused. One that can't be trusted is counted."""
        if cause := self.admission.fault(report, arrival_ns):
            self.refuse(report.camera, cause, arrival_ns)
        else:
            self.admission.accept(report, arrival_ns)
        return not (cause or self.timeline.is_leftover(report, arrival_ns))

    def refuse(self, camera: str, cause: str, arrival_ns: int) -> None:
        self.admission.refuse(camera, cause, arrival_ns)
        self.counts["refused_reports"] += 1

    def add_set(self, reports: list[CameraReport], arrival_ns: int) -> list[Moment]:
        """For admitted reports that another synchronizer has grouped."""
        for report in reports:
            self._synchronizer.add(report, arrival_ns)
        return self.advance(arrival_ns, flush=True)

    def advance(self, now_ns: int, flush: bool = False, heartbeat: bool = False) -> list[Moment]:
        """The moments that have closed by now.

        With `flush`, no report is left waiting. With `heartbeat`, there is always one.
        """
        moments: list[Moment] = []
        while reports := self._synchronizer.pop(now_ns, flush, heartbeat and not moments):
            moments.append(self._fuse(reports))
        if moments:
            self._forget_departed(now_ns)
        return moments

    def retune(self, settings: FusionSettings) -> None:
        """Takes new thresholds, and keeps the vehicles."""
        self._association.settings = settings
        self._settings = self._synchronizer.settings = self.admission.settings = settings
        self._publication.min_existence = settings.existence_probability

    def live(self, now_ns: int) -> tuple[str, ...]:
        return self._synchronizer.live(now_ns)

    @property
    def strangers(self) -> set[str]:
        """The cameras that count by position alone, since they use other models."""
        return self._appearance.strangers if self._appearance else set()

    def health(self) -> dict[str, CameraHealth]:
        """What has been learnt of each placed camera's errors."""
        return self._alignment.health()

    def _forget_departed(self, now_ns: int) -> None:
        for name in self.admission.expire(now_ns):
            self._synchronizer.forget(name)
            self.timeline.forget(name)
            self.strangers.discard(name)
            if name in self._world.cameras:
                self._departed.add(name)
        self._departed -= self.admission.senders.keys()

    def _start_anew(self) -> None:
        self._world = World(self._alignment.ground)
        self._intake = Intake(self._world)
        self._coverage = Coverage()
        self._association.start_anew()
        self._alignment.start_anew()
        self.survey.start_anew()

    def _fuse(self, closed: ReportSet) -> Moment:
        health = self.health()
        clocks = {name: camera.clock_offset_s for name, camera in health.items()}
        times_s, restarted = self.timeline.advance(closed, clocks)
        for name, camera in health.items():
            if camera.barred and self.survey.unlearn(name):
                self._alignment.forget(name)
        reports, remapped = self.survey.placed(closed.reports)
        closed = replace(closed, reports=reports)
        if crowded := len(self._departed) > _MAX_DEPARTED:
            self._departed.clear()
        if remapped or crowded:
            self._alignment = Alignment()
        if restarted or remapped or crowded:
            self._start_anew()
        world = self._world
        dt, world.now_s = self.timeline.now_s - world.now_s, self.timeline.now_s
        world.forget_vehicles(self._settings.gallery_s)
        motion.predict(world.vehicles, dt)
        seen = self._intake.enter(closed.reports, np.array(times_s), closed.live)
        self._alignment.apply(world, closed.reports, seen)
        motion.start(world.vehicles, world.tracks)
        if self._appearance:
            for report, part in zip(closed.reports, seen.parts, strict=True):
                self._appearance.enter(world, report, seen.tracks[part])
        if world.tracks.current.any():
            weighing = self._association.weigh(world, self._alignment.barred(world))
            self._alignment.teach(world, weighing.agreement)
            if self._settings.evidence != "appearance":
                self.survey.watch(world, reports, seen, weighing.links, weighing.parts[:, SIAMESE])
            self._association.decide(world, weighing)
        motion.correct(world.vehicles, world.tracks, world.now_s)
        for report in closed.reports:
            self._coverage.place(world.cameras[report.camera], report.geometry)
        live = np.array([name in closed.live for name in world.cameras], bool)
        update_existence(world, self._coverage, live & ~self._alignment.barred(world), dt)
        return self._publication.moment(
            world, closed, seen, self.timeline, mapped=not self.survey.own_map
        )
