"""From frames to reports: detect, follow in the image, describe."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from reid_ros.arrays import Pixels
from reid_ros.cameras.decoding import CorruptImageError
from reid_ros.cameras.frame import Frame
from reid_ros.matching.describer import Describer
from reid_ros.models.bundle import Bundle
from reid_ros.models.runtime import Device
from reid_ros.perception.descriptor_cache import Crop, DescriptorCache, describe
from reid_ros.perception.detector import Detector
from reid_ros.perception.reporter import Reporter
from reid_ros.report import CameraReport
from reid_ros.settings import Settings
from reid_ros.stage_times import StageTimes

_GPU_BATCH = 16
_log = logging.getLogger(__name__)


class Perception:
    """One set of models for any number of cameras."""

    def __init__(self, settings: Settings, models: Bundle, device: Device, run_id: int = 0) -> None:
        self.times = StageTimes()
        self.corrupt: Counter[str] = Counter()
        self.device = device
        # On a CPU a batch is no faster, and its first frames would only wait for its last.
        self.batch_size = _GPU_BATCH if device == "cuda" else 1
        self._settings = settings
        self._reporter = Reporter(settings.perception, run_id)
        self._detector = Detector(models["detector"], device)
        self._describer = Describer(models, device)
        self._hashes = models["embedding"].hash, models["fine"].hash if "fine" in models else ""
        self._caches = defaultdict[str, DescriptorCache](DescriptorCache)

    def process(self, frames: Sequence[Frame]) -> list[CameraReport]:
        """One batch, with one frame of a camera at most. A corrupt one is counted and left out."""
        with self.times.of("decode"):
            decoded = [(f, picture) for f in frames if (picture := self._decoded(f)) is not None]
        if not decoded:
            return []
        settings = self._settings.perception
        with self.times.of("detect"):
            found = self._detector.detect([picture for _, picture in decoded], settings.min_score)
        reports, crops = [], list[Crop]()
        with self.times.of("track"):
            for (frame, picture), detections in zip(decoded, found, strict=True):
                geometry = frame.geometry.resized(picture.shape[1], picture.shape[0])
                report = self._reporter.report(frame.camera, frame.stamp_ns, geometry, detections)
                cache = self._caches[frame.camera]
                cache.keep(self._reporter.trackers[frame.camera].ids)
                boxes = report.detections.boxes
                large = boxes[:, 2:].max(axis=1, initial=0) >= settings.min_crop_px
                crops += cache.outdated(
                    picture, boxes[large], report.track_ids[large], frame.stamp_ns
                )
                reports.append(report)
        with self.times.of("describe"):
            describe(crops, self._describer, self._settings.fusion.rerank)
            return [self._described(report) for report in reports]

    def _described(self, report: CameraReport) -> CameraReport:
        viewpoints, coarse, fine = self._caches[report.camera].read(report.track_ids, self._hashes)
        return replace(report, viewpoints=viewpoints, coarse=coarse, fine=fine)

    def _decoded(self, frame: Frame) -> Pixels | None:
        try:
            return frame.picture()
        except CorruptImageError as error:
            if not self.corrupt[frame.camera]:
                _log.warning("%s: skipping images that can't be read: %s.", frame.camera, error)
            self.corrupt[frame.camera] += 1
            return None
