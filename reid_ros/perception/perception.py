"""From frames to reports: detect, follow in the image, describe."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reid_ros.cameras.frame import Frame
from reid_ros.core.report import EVEN_SCORE, CameraReport, Detections, score_at
from reid_ros.labels import MOTOR_VEHICLES
from reid_ros.matching.describer import Describer
from reid_ros.models.bundle import LARGE, Bundle, read_bundle
from reid_ros.models.runtime import Device
from reid_ros.perception.boxed_frame import BoxedFrame
from reid_ros.perception.descriptor_cache import Crop, DescriptorCache, describe
from reid_ros.perception.detector import Detector
from reid_ros.perception.reporter import Reporter
from reid_ros.perception.sharing import ONE_BY_ONE, Sharing
from reid_ros.perception.spot_check import SpotCheck
from reid_ros.perception.views import View, Viewer
from reid_ros.settings import Settings
from reid_ros.stage_times import StageTimes

_GPU_BATCH = 32
# A box this far below its detector's even score is mostly a part of a vehicle, or none.
_DOUBTFUL_LOG_ODDS = -2.0


@dataclass(frozen=True)
class Look:
    view: View
    seen: Detections


class Perception:
    """One set of models for any number of cameras."""

    def __init__(
        self,
        settings: Settings,
        models: Bundle,
        device: Device,
        run_id: int = 0,
        sharing: Sharing = ONE_BY_ONE,
    ) -> None:
        self.times = StageTimes()
        self.device = device
        # On a CPU a batch is no faster, and its first frames would only wait for its last.
        self.batch_size = _GPU_BATCH if device == "cuda" else 1
        self._settings = settings
        self._detector = Detector(models["detector"], device, sharing.detecting)
        self.describer = Describer(models, device, sharing.describing)
        in_torch = device == "cuda" or all(model.card.cpu == "torch" for model in models.values())
        self.viewer = Viewer(self._detector.size, device if in_torch else None)
        self.corrupt, self.faults = self.viewer.corrupt, self.viewer.faults
        self._reporter = Reporter(settings.perception, run_id)
        self._hashes = models["embedding"].hash, models["fine"].hash if "fine" in models else ""
        self._caches = defaultdict[str, DescriptorCache](DescriptorCache)
        self._spot_check = None
        if (usual := models["detector"].card.cameras) is not None:
            self._spot_check = SpotCheck(usual, read_bundle(LARGE)["detector"], device)

    def warm_up(self) -> None:
        """Runs each network on blank pictures, so that no live frame waits for a first call."""
        self._detector.warm_up()
        self.describer.warm_up()

    def process(self, frames: Sequence[Frame]) -> list[CameraReport]:
        """One batch, with one frame of a camera at most. A corrupt one is counted and left out."""
        return self.report(self.look(frames))

    def look(self, frames: Sequence[Frame]) -> list[Look]:
        """The part that doesn't depend on earlier frames, and so may run ahead on other threads."""
        with self.times.of("decode"):
            views = self.viewer.views(frames)
        with self.times.of("detect"):
            bare = [view for view in views if not isinstance(view.frame, BoxedFrame)]
            found = iter(self._detector.detect(bare, self._settings.perception.min_score))
        return [
            Look(view, view.frame.boxes if isinstance(view.frame, BoxedFrame) else next(found))
            for view in views
        ]

    def report(self, looks: Sequence[Look]) -> list[CameraReport]:
        with self.times.of("track"):
            tracked = [self._track(look) for look in looks]
        with self.times.of("describe"):
            crops = [crop for _, outdated in tracked for crop in outdated]
            describe(crops, self.describer, self._settings.fusion.rerank)
            reports = [self._described(report) for report, _ in tracked]
        if self._spot_check:
            pairs = zip((look.view.frame for look in looks), reports, strict=True)
            ours = (pair for pair in pairs if not isinstance(pair[0], BoxedFrame))
            self._spot_check.offer(ours, self._settings.perception.spot_check_s)
        return reports

    def retune(self, settings: Settings) -> None:
        """Takes new thresholds between two batches."""
        self._settings = settings
        self._reporter.retune(settings.perception)

    def warnings(self) -> dict[str, str]:
        """For each camera that its detector may be blind on, what to tell the user."""
        return self._spot_check.warnings() if self._spot_check else {}

    def close(self) -> None:
        """Waits for the work in the background."""
        if self._spot_check:
            self._spot_check.finish()

    def _track(self, look: Look) -> tuple[CameraReport, list[Crop]]:
        """The report without descriptors, and the crops that it needs new ones of."""
        view, camera = look.view, look.view.frame.camera
        found, boxes = view.in_image(look.seen)
        even = EVEN_SCORE if isinstance(view.frame, BoxedFrame) else self._detector.even_score
        report = self._reporter.report(camera, view.frame.stamp_ns, view.geometry, found, even)
        cache, boxes = self._caches[camera], boxes[self._reporter.wanted(view.geometry, found)]
        cache.keep(self._reporter.trackers[camera].ids)
        seen = report.detections
        shown = boxes[:, 2:].max(axis=1, initial=0) >= self._settings.perception.min_crop_px
        shown &= seen.scores >= score_at(_DOUBTFUL_LOG_ODDS, report.even_score)
        # People get no descriptors, so that nobody can be recognized by what we send or store.
        shown &= np.isin(seen.labels, MOTOR_VEHICLES)
        return report, cache.outdated(view, boxes[shown], report.track_ids[shown])

    def _described(self, report: CameraReport) -> CameraReport:
        viewpoints, coarse, fine = self._caches[report.camera].read(report.track_ids, self._hashes)
        return replace(report, viewpoints=viewpoints, coarse=coarse, fine=fine)
