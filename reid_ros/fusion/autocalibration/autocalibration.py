"""All that is learnt about the site while it runs."""

from collections.abc import Sequence

from reid_ros.core.arrays import Records
from reid_ros.core.report import CameraReport
from reid_ros.fusion.autocalibration.clock_search import ClockSearch
from reid_ros.fusion.autocalibration.placement import Likenesses, Placement
from reid_ros.fusion.autocalibration.refinement import Refinement
from reid_ros.fusion.autocalibration.reorientation import Reorientation
from reid_ros.fusion.autocalibration.traffic import Traffic
from reid_ros.fusion.ground import Ground
from reid_ros.fusion.tracking.measurements import Source
from reid_ros.fusion.tracking.outcome import Outcome
from reid_ros.fusion.tracking.tracker import SitePrior
from reid_ros.plausibility.plausibility import Plausibility


class AutoCalibration:
    """With `places`, uncalibrated cameras get a view of the ground."""

    def __init__(self, places: bool) -> None:
        self.placement = Placement()
        self.plausibility = Plausibility(lambda name: self.refinement.agrees(name))
        self._places, self._now_s = places, 0.0
        self._start_map()

    @property
    def ground(self) -> Ground:
        return self.refinement.ground

    @property
    def mapped(self) -> bool:
        """Whether positions are in the user's map, and not in a made-up or an impossible one."""
        return not (self.placement.own_map or self.plausibility.hopeless)

    def reset(self) -> None:
        """Forgets the tracks, and keeps what they taught."""
        self._now_s = 0.0
        for part in (self.placement, self.refinement, self._reorientation, self.clocks):
            part.reset()

    def forget(self, name: str) -> None:
        self.refinement.remove(name)
        self._reorientation.remove(name)
        self.clocks.remove(name)
        self.plausibility.forget(name)

    def placed(self, reports: list[CameraReport]) -> tuple[list[CameraReport], bool]:
        """The reports with their best known geometry, and whether the map has just changed."""
        for name in self.refinement.barred():
            if self.placement.unlearn(name):
                self.refinement.remove(name)
        reports = self.plausibility.screened(reports)
        reports, remapped = self.placement.placed(reports, self.plausibility.withheld())
        if remapped:
            self._start_map()
        return self._reorientation.turned(reports), remapped

    def prior(self, sources: Sequence[Source], cameras: int) -> SitePrior:
        return SitePrior(self.refinement.corrections(sources, cameras), self._traffic.cells)

    def learn(
        self, outcome: Outcome, tracks: Records, likenesses: Likenesses, now_s: float
    ) -> None:
        """`tracks` includes the lost ones."""
        dt, self._now_s = now_s - self._now_s, now_s
        self._traffic.learn(tracks, now_s, dt)
        self.refinement.learn(outcome, now_s)
        if knocked := self._reorientation.watch(outcome, now_s):
            self.refinement.restart(*knocked)
        if name := self.clocks.watch(outcome, self.refinement.clock_offsets_s, now_s):
            self.refinement.retime(name)
        self.refinement.keep_apart(self.clocks.astray())
        if self._places:
            self.placement.watch(outcome, likenesses, now_s)

    def _start_map(self) -> None:
        self.refinement, self._reorientation = Refinement(), Reorientation()
        self._traffic, self.clocks = Traffic(), ClockSearch()
