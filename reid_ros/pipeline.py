"""Perception and fusion joined, as replay runs them."""

from collections.abc import Iterable, Iterator

from reid_ros.cameras.frame import Frame
from reid_ros.fusion.fusion import Fusion
from reid_ros.fusion.moment import Moment
from reid_ros.models.bundle import Bundle
from reid_ros.models.runtime import choose_device
from reid_ros.perception.perception import Perception
from reid_ros.perception.reporter import Reporter
from reid_ros.recordings.boxes_csv import BoxFrame
from reid_ros.report import CameraReport
from reid_ros.settings import Settings
from reid_ros.stage_times import StageTimes


class Pipeline:
    """Without a detector it takes boxes and reports only."""

    def __init__(self, settings: Settings, models: Bundle | None) -> None:
        self.device = choose_device(settings.device) if models else "cpu"
        self.perception = None
        if models and "detector" in models:
            self.perception = Perception(settings, models, self.device)
        self.fusion = Fusion(settings.fusion, models, self.device)
        self.times = self.perception.times if self.perception else StageTimes()
        self._reporter = Reporter(settings.perception)

    def run(self, frames: Iterable[Frame | BoxFrame]) -> Iterator[Moment]:
        """Each list as it was known at its time, whatever the batches that the device takes."""
        return self.fuse(self.reports(frames))

    def fuse(self, reports: Iterable[tuple[int, CameraReport]]) -> Iterator[Moment]:
        arrival_ns = 0
        for arrival_ns, report in reports:
            with self.times.of("fuse"):
                # Reports that arrive together belong together, whichever is read first.
                moments = self.fusion.advance(arrival_ns - 1)
                self.fusion.add(report, arrival_ns)
            yield from moments
        yield from self.fusion.advance(arrival_ns, flush=True)

    def reports(self, frames: Iterable[Frame | BoxFrame]) -> Iterator[tuple[int, CameraReport]]:
        """Each with the time of its arrival."""
        batch: dict[str, Frame] = {}
        for frame in frames:
            if isinstance(frame, BoxFrame):
                with self.times.of("track"):
                    report = self._reporter.report(
                        frame.camera, frame.stamp_ns, frame.geometry, frame.detections
                    )
                yield frame.arrival_ns, report
                continue
            assert self.perception is not None
            if frame.camera in batch or len(batch) == self.perception.batch_size:
                yield from self._perceive(batch)
                batch = {}
            batch[frame.camera] = frame
        yield from self._perceive(batch)

    def _perceive(self, batch: dict[str, Frame]) -> Iterator[tuple[int, CameraReport]]:
        if self.perception and batch:
            for report in self.perception.process(list(batch.values())):
                yield batch[report.camera].arrival_ns, report
