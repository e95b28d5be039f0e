"""From frames to reports: detect, follow in the image, describe."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reid_ros.arrays import Pixels
from reid_ros.cameras.decoding import CorruptImageError
from reid_ros.cameras.frame import Frame
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.matching.describer import Describer
from reid_ros.models.bundle import Bundle
from reid_ros.models.runtime import Device
from reid_ros.perception.descriptor_cache import Crop, DescriptorCache, describe
from reid_ros.perception.detector import Detector
from reid_ros.perception.panorama import Panorama, looks_down
from reid_ros.perception.reporter import Reporter
from reid_ros.report import EVEN_SCORE, CameraReport, Detections
from reid_ros.settings import Settings
from reid_ros.stage_times import StageTimes

_GPU_BATCH = 16
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _View:
    """A frame as the networks see it."""

    frame: Frame
    geometry: CameraGeometry
    picture: Pixels
    panorama: Panorama | None


class Perception:
    """One set of models for any number of cameras."""

    def __init__(self, settings: Settings, models: Bundle, device: Device, run_id: int = 0) -> None:
        self.times = StageTimes()
        self.corrupt: Counter[str] = Counter()
        self.faults: dict[str, str] = {}
        """Why each camera's last corrupt image couldn't be read."""
        self.device = device
        # On a CPU a batch is no faster, and its first frames would only wait for its last.
        self.batch_size = _GPU_BATCH if device == "cuda" else 1
        self._settings = settings
        even_score = models["detector"].card.thresholds.get("even_score", EVEN_SCORE)
        self._reporter = Reporter(settings.perception, run_id, even_score)
        self._detector = Detector(models["detector"], device)
        self._describer = Describer(models, device)
        self._hashes = models["embedding"].hash, models["fine"].hash if "fine" in models else ""
        self._caches = defaultdict[str, DescriptorCache](DescriptorCache)
        self._panoramas: dict[str, Panorama] = {}

    def process(self, frames: Sequence[Frame]) -> list[CameraReport]:
        """One batch, with one frame of a camera at most. A corrupt one is counted and left out."""
        with self.times.of("decode"):
            views = [view for frame in frames if (view := self._view(frame))]
        if not views:
            return []
        with self.times.of("detect"):
            pictures = [view.picture for view in views]
            found = self._detector.detect(pictures, self._settings.perception.min_score)
        with self.times.of("track"):
            tracked = [self._track(*pair) for pair in zip(views, found, strict=True)]
        with self.times.of("describe"):
            crops = [crop for _, outdated in tracked for crop in outdated]
            describe(crops, self._describer, self._settings.fusion.rerank)
            return [self._described(report) for report, _ in tracked]

    def retune(self, settings: Settings) -> None:
        """Takes new thresholds between two batches."""
        self._settings, self._reporter.settings = settings, settings.perception
        for tracker in self._reporter.trackers.values():
            tracker.timeout_ns = settings.perception.track_timeout_s * 1e9

    def warnings(self) -> dict[str, str]:
        """For each camera that its detector is going blind on, what to tell the user."""
        return {}

    def close(self) -> None:
        """Ends the background work."""

    def _view(self, frame: Frame) -> _View | None:
        try:
            picture = frame.picture()
        except CorruptImageError as error:
            if not self.corrupt[frame.camera]:
                _log.warning("%s: skipping images that can't be read: %s.", frame.camera, error)
            self.corrupt[frame.camera] += 1
            self.faults[frame.camera] = str(error)
            return None
        geometry = frame.geometry.resized(picture.shape[1], picture.shape[0])
        if not looks_down(geometry):
            return _View(frame, geometry, picture, None)
        panorama = self._panoramas.get(frame.camera)
        if panorama is None or not panorama.suits(geometry):
            panorama = self._panoramas[frame.camera] = Panorama(geometry, *self._detector.size)
        return _View(frame, geometry, panorama.unrolled(picture), panorama)

    def _track(self, view: _View, found: Detections) -> tuple[CameraReport, list[Crop]]:
        """The report without descriptors, and the crops that it needs new ones of."""
        camera, stamp_ns = view.frame.camera, view.frame.stamp_ns
        found, boxes = view.panorama.rolled_up(found) if view.panorama else (found, found.boxes)
        report = self._reporter.report(camera, stamp_ns, view.geometry, found)
        cache, boxes = self._caches[camera], boxes[self._reporter.wanted(view.geometry, found)]
        cache.keep(self._reporter.trackers[camera].ids)
        large = boxes[:, 2:].max(axis=1, initial=0) >= self._settings.perception.min_crop_px
        return report, cache.outdated(view.picture, boxes[large], report.track_ids[large], stamp_ns)

    def _described(self, report: CameraReport) -> CameraReport:
        viewpoints, coarse, fine = self._caches[report.camera].read(report.track_ids, self._hashes)
        return replace(report, viewpoints=viewpoints, coarse=coarse, fine=fine)
