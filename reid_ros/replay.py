"""Runs a recording through the pipeline into the result files."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace
from itertools import takewhile
from pathlib import Path
from time import perf_counter
from typing import Any

from reid_ros.cameras.frame import Frame
from reid_ros.core.report import CameraReport
from reid_ros.errors import InputError
from reid_ros.interruption import deferred_signals
from reid_ros.models.bundle import Bundle, for_fusion
from reid_ros.pipeline import Pipeline
from reid_ros.preview import previewed
from reid_ros.recordings.boxes_csv import BoxFrame
from reid_ros.recordings.camera_log import log_troubles
from reid_ros.recordings.final import FinalWriter
from reid_ros.recordings.mot_text import MotWriter, mot_file
from reid_ros.recordings.recording import RECORDING, Recording
from reid_ros.recordings.result_bag import ResultBag
from reid_ros.recordings.result_folder import (
    BAG,
    BAG_FILES,
    FINAL_FILES,
    REPORT,
    remove_results,
    require_free,
)
from reid_ros.recordings.results import ResultWriter
from reid_ros.recordings.sources import Source
from reid_ros.recordings.summary import provenance, trouble_fields
from reid_ros.settings import FusionSettings, Settings
from reid_ros.troubles import Level, Persistence

# A trouble is told while the run goes on once it has outlasted this much of the recording.
_LOOK_NS, _LOOK_IMAGES = 5 * 10**9, 2000
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outputs:
    """What is written besides the fixed files."""

    mot: bool = False
    bag: Path | None = None
    report: bool = False
    """Whether one will be made of the results."""
    overwrite: bool = False
    recording: Recording | None = None

    def files(self, source: Source, out: Path) -> list[str]:
        return [
            *FINAL_FILES,
            *(sorted(map(mot_file, source.cameras)) if self.mot else ()),
            *(BAG_FILES if self.bag == out / BAG else ()),
            *([REPORT] if self.report else ()),
            *([RECORDING] if self.recording else ()),
        ]


def replay_source(
    source: Source,
    settings: Settings,
    models: Bundle,
    out: Path,
    advance: Callable[[], None],
    outputs: Outputs = Outputs(),
) -> dict[str, Any]:
    """Returns the summary. `advance` is called for each image."""
    start = perf_counter()
    if not source.has_pictures:
        models = for_fusion(models, described=bool(source.reports))
    pipeline = Pipeline(settings, models)
    loaded = perf_counter()
    # Another run may have taken the folder while the models loaded.
    require_free(out, outputs.overwrite, extras := outputs.files(source, out))
    with deferred_signals() as signals:
        try:
            remove_results(out, extras)
            writer = ResultWriter(out, extras, source.site.file.origin)
            if outputs.recording:
                outputs.recording.write(out)
            final = FinalWriter(out, source.site.file.origin, settings.fusion.gallery_s)
            run = _Run(source, pipeline, writer, final, advance)
            complete = False
            try:
                run.play(out, outputs, settings.fusion, signals)
                pipeline.close()
                complete = not signals
            finally:
                with pipeline.times.of("write"):
                    vehicles = final.close(complete)
                details = run.details(perf_counter() - loaded) | provenance(settings, models)
                details |= {"start_up_s": round(loaded - start, 2)} | run.troubles(complete)
                details["counts"] |= {"vehicles": vehicles, "live_ids": writer.counts["vehicles"]}
                summary = writer.close(complete, details)
        except OSError as error:
            raise InputError(f"{error.filename or out}: {error.strerror}.") from None
        if signals:
            _log.warning("stopped. The results in %s are partial, and marked so.", out)
    if summary["counts"]["corrupt_images"] == run.images and not signals:
        if source.count is None and source.read and not run.images:
            raise InputError("the recording has no image between --since and --until.")
        raise InputError("none of the recording's images or reports could be read.")
    return summary


class _Run:
    def __init__(
        self,
        source: Source,
        pipeline: Pipeline,
        writer: ResultWriter,
        final: FinalWriter,
        advance: Callable[[], None],
    ) -> None:
        self._writer, self._final, self.images = writer, final, 0
        self._source, self._pipeline, self._advance = source, pipeline, advance
        self._persistence, self._looked_ns, self._looked_images = Persistence(2), 0, 0
        self._mot: MotWriter | None = None
        self._bag: ResultBag | None = None

    def play(
        self, out: Path, outputs: Outputs, settings: FusionSettings, signals: list[int]
    ) -> None:
        source = self._source
        with ExitStack() as stack:
            if outputs.mot:
                self._mot = stack.enter_context(closing(MotWriter(out, source.cameras)))
            if outputs.bag:
                self._bag = stack.enter_context(closing(ResultBag(outputs.bag, "")))
            sinks = [sink for sink in (self._writer, self._final, self._mot, self._bag) if sink]
            counted = replace(source, frames=self._frames(source), reports=self._recorded(source))
            reports = takewhile(lambda _: not signals, counted.all_reports(self._pipeline.reports))
            # With pictures, the first list would have to wait until they have been detected in.
            plausibility = self._pipeline.fusion.calibration.plausibility
            judged = reports if source.has_pictures else previewed(reports, settings, plausibility)
            for moment in self._pipeline.fuse(self._noted(judged)):
                with self._pipeline.times.of("write"):
                    for sink in sinks:
                        sink.write(moment)

    def troubles(self, complete: bool) -> dict[str, Any]:
        """Adds those that stand at the end, and gives all as the summary has them."""
        source = self._source
        source.troubles.add(*self._pipeline.troubles(source.site))
        if complete and self.images:
            source.troubles.add(
                *log_troubles(self._writer.logs, source.cameras, source.omits_empty)
            )
        return trouble_fields(source.troubles)

    def _look_for_troubles(self, now_ns: int) -> None:
        waited = abs(now_ns - self._looked_ns) >= _LOOK_NS
        if waited or self.images - self._looked_images >= _LOOK_IMAGES * len(self._source.cameras):
            self._looked_ns, self._looked_images = now_ns, self.images
            present = self._pipeline.troubles(self._source.site)
            lasting = self._persistence.lasting(t for t in present if t.level > Level.NOTE)
            self._source.troubles.add(*lasting)

    def details(self, total_s: float) -> dict[str, Any]:
        fusion, perception = self._pipeline.fusion, self._pipeline.perception
        corrupt = dict(perception.corrupt) if perception else {}
        cameras = {name: asdict(health) for name, health in fusion.health().items()}
        for key, values in (
            ("road_z_m", fusion.calibration.plausibility.road_heights_m()),
            ("corrupt_images", corrupt),
            ("warning", perception.warnings() if perception else {}),
        ):
            for name, value in values.items():
                cameras.setdefault(name, {})[key] = value
        seconds = {**self._pipeline.times.seconds, "total": total_s}
        counts = {"images": self.images, "corrupt_images": sum(corrupt.values()), **fusion.counts}
        return {
            "counts": counts,
            "cameras": cameras,
            "ms_per_image": {
                n: round(1e3 * s / max(self.images, 1), 2) for n, s in seconds.items()
            },
            "device": self._pipeline.device,
        }

    def _noted(
        self, reports: Iterable[tuple[int, CameraReport]]
    ) -> Iterator[tuple[int, CameraReport]]:
        for arrival_ns, report in reports:
            self._writer.add_report(report, arrival_ns)
            if self._bag:
                self._bag.frame = self._source.site.extrinsics.frame
                with self._pipeline.times.of("write"):
                    self._bag.add_report(report, arrival_ns)
            yield arrival_ns, report
            self._look_for_troubles(arrival_ns)

    def _frames(self, source: Source) -> Iterator[Frame | BoxFrame]:
        for frame in self._timed(iter(source.frames)):
            self._count(frame.camera, frame.stamp_ns)
            yield frame

    def _recorded(self, source: Source) -> Iterator[tuple[int, CameraReport]]:
        for arrival_ns, report in self._timed(iter(source.reports or ())):
            self._count(report.camera, report.stamp_ns)
            yield arrival_ns, report

    def _timed(self, items: Iterator[Any]) -> Iterator[Any]:
        while True:
            with self._pipeline.times.of("read"):
                item = next(items, None)
            if item is None:
                return
            yield item

    def _count(self, camera: str, stamp_ns: int) -> None:
        if self._mot:
            self._mot.add_image(camera, stamp_ns, self._source.read[camera])
        self.images += 1
        self._advance()
