"""From reports to the merged list. It is causal, and has no clock of its own."""

from collections.abc import Callable
from functools import cache

from threadpoolctl import ThreadpoolController

from reid_ros.core.report import CameraReport
from reid_ros.fusion.autocalibration.autocalibration import AutoCalibration
from reid_ros.fusion.autocalibration.refinement import CameraHealth
from reid_ros.fusion.cameras import CameraNumbers
from reid_ros.fusion.moment import Moment
from reid_ros.fusion.publication import Publication
from reid_ros.fusion.synchronization.admission import Admission
from reid_ros.fusion.synchronization.synchronizer import ReportSet, Synchronizer
from reid_ros.fusion.synchronization.timeline import Timeline
from reid_ros.fusion.tracking.likeness import BundleLikeness, Likeness
from reid_ros.fusion.tracking.looks import Looks
from reid_ros.fusion.tracking.measurements import measure
from reid_ros.fusion.tracking.model import AssociationModel
from reid_ros.fusion.tracking.outcome import Outcome
from reid_ros.fusion.tracking.tracker import Tracker
from reid_ros.models.bundle import SHIPPED, Bundle, read_bundle
from reid_ros.models.runtime import Device
from reid_ros.settings import FusionSettings

# A vehicle's camera that has been silent for this long has driven off.
_DEPARTED_NS = 10 * 10**9


class Fusion:
    """Without a `likeness`, descriptors don't count."""

    def __init__(
        self,
        settings: FusionSettings,
        model: AssociationModel,
        likeness: Likeness | None = None,
        first_id: int = 1,
        misfit: Callable[[CameraReport], str | None] | None = None,
    ) -> None:
        self.admission = Admission(settings, misfit)
        self._synchronizer = Synchronizer(settings)
        self.timeline = Timeline()
        self._cameras = CameraNumbers()
        self._looks = Looks(likeness) if likeness else None
        self._tracker = Tracker(settings, model, self._looks, first_id)
        self.calibration = AutoCalibration(places=settings.evidence != "appearance")
        self._publication = Publication()
        self.counts = self._tracker.counts
        self.on_outcome: Callable[[Outcome], None] = lambda outcome: None
        """Hears what the tracker made of each moment."""
        # An empty moment loads the compiled loops, so that the first report needn't wait for them.
        self._track(ReportSet([], [], (), 0), [])

    @staticmethod
    def of(
        settings: FusionSettings,
        models: Bundle | None = None,
        device: Device = "cpu",
        first_id: int = 1,
    ) -> "Fusion":
        """With a bundle's models. The shipped association model stands in for a missing one."""
        models = models or {}
        model = (
            AssociationModel.load(models["association"]) if "association" in models else _shipped()
        )
        if "matcher" not in models or settings.evidence == "position":
            return Fusion(settings, model, None, first_id)
        likeness = BundleLikeness(models, device, settings.rerank)
        return Fusion(settings, model, likeness, first_id, likeness.misfit)

    def add(self, report: CameraReport, arrival_ns: int) -> None:
        if self.admit(report, arrival_ns):
            self._synchronizer.add(report, arrival_ns)

    def admit(self, report: CameraReport, arrival_ns: int) -> bool:
        """Whether the report is to be fused. One that can't be trusted is counted."""
        if cause := self.admission.fault(report, arrival_ns):
            self.refuse(report.camera, cause, arrival_ns)
        else:
            self.admission.accept(report, arrival_ns)
            self.calibration.plausibility.observe(report)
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
        self._tracker.settings = self._synchronizer.settings = self.admission.settings = settings

    def live(self, now_ns: int) -> tuple[str, ...]:
        return self._synchronizer.live(now_ns)

    @property
    def strangers(self) -> set[str]:
        """The cameras that count by position alone, since they use other models."""
        return self._looks.strangers if self._looks else set()

    def health(self) -> dict[str, CameraHealth]:
        """What has been learnt of each placed camera's errors."""
        return self.calibration.refinement.health()

    def _forget_departed(self, now_ns: int) -> None:
        self.admission.make_room(now_ns, _DEPARTED_NS)
        for name in (
            *self.admission.expire(now_ns),
            *self._synchronizer.departed(now_ns, _DEPARTED_NS),
        ):
            self._synchronizer.forget(name)
            self.timeline.forget(name)
            self.strangers.discard(name)
            if name in self._cameras.numbers:
                self._tracker.forget_camera(self._cameras.remove(name))
            self.calibration.forget(name)

    def _fuse(self, closed: ReportSet) -> Moment:
        times_s, restarted = self.timeline.advance(
            closed, self.calibration.refinement.clock_offsets_s
        )
        if restarted:
            for part in (self._tracker, self.calibration, self._publication):
                part.reset()
        # The matrices are small, and a second thread would spin on the core that detects.
        with _blas().limit(limits=1):
            outcome = self._track(closed, times_s)
        self.on_outcome(outcome)
        return self._publication.moment(outcome, closed, self.timeline, self.calibration.mapped)

    def _track(self, closed: ReportSet, times_s: list[float]) -> Outcome:
        calibration, numbers, now_s = self.calibration, self._cameras.numbers, self.timeline.now_s
        reports, remapped = calibration.placed(closed.reports)
        if remapped:
            self._tracker.forget_places()
        sources = self._cameras.sources(reports, times_s, closed.live)
        site = calibration.prior(sources, self._cameras.size)
        live = [numbers[name] for name in closed.live if name in numbers]
        outcome = self._tracker.update(measure(sources, calibration.ground), live, site, now_s)
        calibration.learn(outcome, self._tracker.tracks, self._tracker.likenesses, now_s)
        return outcome


@cache
def _shipped() -> AssociationModel:
    return AssociationModel.load(read_bundle(SHIPPED)["association"])


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
