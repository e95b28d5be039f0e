"""Perception and fusion joined, as replay runs them."""

from collections.abc import Iterable, Iterator

from reid_ros.cameras.frame import Frame
from reid_ros.cameras.site import Site
from reid_ros.core.report import CameraReport
from reid_ros.fusion.fusion import Fusion
from reid_ros.fusion.moment import Moment
from reid_ros.fusion.synchronization.delay_line import delayed
from reid_ros.fusion.troubles import event_counts, troubles_of
from reid_ros.models.bundle import Bundle
from reid_ros.models.runtime import choose_device
from reid_ros.perception.perception import Look, Perception
from reid_ros.perception.reporter import Reporter
from reid_ros.perception.sharing import ONE_BY_ONE, has_small_detector, side_by_side
from reid_ros.prefetch import prefetched
from reid_ros.recordings.boxes_csv import BoxFrame
from reid_ros.settings import Settings
from reid_ros.stage_times import StageTimes
from reid_ros.troubles import Trouble

# Beside a small detector, describing takes half the time, and less for several frames together.
_SMALL_BATCH = 4


def fused(
    fusion: Fusion, reports: Iterable[tuple[int, CameraReport]], times: StageTimes | None = None
) -> Iterator[Moment]:
    """The lists for a recording's reports, each of which comes with the time of its arrival."""
    last_ns, times = 0, times or StageTimes()
    for arrival_ns, report in delayed(reports, lambda: fusion.calibration.clocks.offsets_s):
        with times.of("fuse"):
            # Reports that arrive together belong together, whichever is read first.
            moments = fusion.advance(arrival_ns - 1) if arrival_ns != last_ns else []
            fusion.add(report, arrival_ns)
        last_ns = arrival_ns
        yield from moments
    yield from fusion.advance(last_ns, flush=True)


class Pipeline:
    """Without a detector it takes boxes and reports only.

    With `ahead`, a CPU works on several frames at once, which is faster for all and slower for one.
    """

    def __init__(self, settings: Settings, models: Bundle | None, ahead: bool = True) -> None:
        self.device = choose_device(settings.device) if models and "embedding" in models else "cpu"
        self.perception = None
        self._streams, self._batch_size = 0, 1
        if models and "detector" in models:
            ahead &= self.device == "cpu"
            sharing = side_by_side() if ahead else ONE_BY_ONE
            self.perception = Perception(settings, models, self.device, sharing=sharing)
            self._streams = sharing.detecting.streams if ahead else 0
            small = ahead and has_small_detector(models)
            self._batch_size = _SMALL_BATCH if small else self.perception.batch_size
        self.fusion = Fusion.of(settings.fusion, models, self.device)
        self.times = self.perception.times if self.perception else StageTimes()
        self._reporter = Reporter(settings.perception)

    def run(self, frames: Iterable[Frame | BoxFrame]) -> Iterator[Moment]:
        """Each list as it was known at its time, whatever the batches that the device takes."""
        return self.fuse(self.reports(frames))

    def fuse(self, reports: Iterable[tuple[int, CameraReport]]) -> Iterator[Moment]:
        return fused(self.fusion, reports, self.times)

    def reports(self, frames: Iterable[Frame | BoxFrame]) -> Iterator[tuple[int, CameraReport]]:
        """Each with the time of its arrival."""
        for seen in self.looks(frames):
            yield from self._reported(seen)

    def troubles(self, site: Site | None = None) -> list[Trouble]:
        """What is wrong now, and what has been refused or lost since the start."""
        found = site.troubles() if site else []
        explained = {trouble.camera for trouble in found}
        found += troubles_of(self.fusion, event_counts(self.fusion), explained)
        found += self.fusion.calibration.plausibility.former_errors
        if perception := self.perception:
            found += [Trouble(text, camera) for camera, text in perception.warnings().items()]
            found += [
                Trouble(f"Skipping images that can't be read. There are {count}: {cause}.", camera)
                for camera, cause in dict(perception.faults).items()
                if (count := perception.corrupt[camera])
            ]
        return found

    def close(self) -> None:
        """Waits for the work in the background."""
        if self.perception:
            self.perception.close()

    def looks(self, frames: Iterable[Frame | BoxFrame]) -> Iterator[list[Look] | BoxFrame]:
        """What the detector sees in each batch. Boxes pass through."""

        def look(batch: list[Frame] | BoxFrame) -> list[Look] | BoxFrame:
            if isinstance(batch, BoxFrame):
                return batch
            assert self.perception is not None
            return self.perception.look(batch)

        if self._streams:
            return prefetched(look, self._batches(frames), self._streams)
        return map(look, self._batches(frames))

    def _batches(self, frames: Iterable[Frame | BoxFrame]) -> Iterator[list[Frame] | BoxFrame]:
        """In their order, with one frame of a camera in a batch at most."""
        batch: dict[str, Frame] = {}
        for frame in frames:
            if batch and (
                isinstance(frame, BoxFrame)
                or frame.camera in batch
                or len(batch) == self._batch_size
            ):
                yield list(batch.values())
                batch = {}
            if isinstance(frame, BoxFrame):
                yield frame
            else:
                batch[frame.camera] = frame
        if batch:
            yield list(batch.values())

    def _reported(self, seen: list[Look] | BoxFrame) -> list[tuple[int, CameraReport]]:
        if isinstance(seen, BoxFrame):
            with self.times.of("track"):
                report = self._reporter.report(
                    seen.camera, seen.stamp_ns, seen.geometry, seen.detections
                )
            return [(seen.arrival_ns, report)]
        assert self.perception is not None
        arrivals_ns = [look.view.frame.arrival_ns for look in seen]
        return list(zip(arrivals_ns, self.perception.report(seen), strict=True))
