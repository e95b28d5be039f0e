"""Runs a recording's first seconds through the pipeline, to see what is wrong with it."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from reid_ros.cameras.frame import Frame
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.limits import MAX_IMAGE_SIDE_PX
from reid_ros.core.report import CameraReport
from reid_ros.errors import InputError
from reid_ros.models.bundle import Bundle, for_fusion
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.boxes_csv import BoxFrame
from reid_ros.recordings.camera_log import CameraLog, log_troubles
from reid_ros.recordings.excerpt import Cutter, Excerpt
from reid_ros.recordings.sources import Source
from reid_ros.settings import Settings
from reid_ros.troubles import Trouble

# Boxes cost a hundredth of what pictures do, so more of them are looked at.
_PICTURES, _BOXES = Excerpt(until_s=4, rate_hz=2.5), Excerpt(until_s=20)
# A recording whose stamps stand still would never get that far.
_MOST_IMAGES = 4000


def check_source(
    source: Source, settings: Settings, models: Bundle
) -> tuple[dict[str, dict[str, object]], float]:
    """A row for each camera, and the seconds looked at. The source's troubles gain the rest."""
    if not source.has_pictures:
        models = for_fusion(models, described=bool(source.reports))
    elif not source.reports:
        settings, models = _without_descriptors(settings, models)
    pipeline, logs = Pipeline(settings, models), defaultdict[str, CameraLog](CameraLog)
    part = _PICTURES if source.has_pictures else _BOXES
    stamps_ns = defaultdict[str, list[int]](list)

    def frames() -> Iterator[Frame | BoxFrame]:
        for frame in islice(source.frames, _MOST_IMAGES):
            stamps_ns[frame.camera].append(frame.stamp_ns)
            yield frame

    def reports() -> Iterator[tuple[int, CameraReport]]:
        recorded = islice(source.reports or (), _MOST_IMAGES)
        first = replace(
            source,
            frames=Cutter(part, by_arrival=True).frames(frames()),
            reports=Cutter(replace(part, rate_hz=None)).reports(recorded),
        )
        for arrival_ns, report in first.all_reports(pipeline.reports):
            logs[report.camera].add(report, arrival_ns)
            yield arrival_ns, report

    deque(pipeline.fuse(reports()), maxlen=0)
    pipeline.close()
    if not (logs or stamps_ns):
        raise InputError("the recording has no image that can be read, or ends before --since.")
    source.troubles.add(*pipeline.troubles(source.site))
    source.troubles.add(*log_troubles(logs, (), source.omits_empty))
    source.troubles.add(
        *(
            Trouble("It has no usable image in this part of the recording.", camera)
            for camera in source.cameras
            if camera not in logs
        )
    )
    rows = {name: _row(name, source, pipeline, logs, stamps_ns[name]) for name in source.cameras}
    spans_ns = (log.last_arrival_ns - log.first_arrival_ns for log in logs.values())
    return rows, max(spans_ns, default=0) / 1e9


def _without_descriptors(settings: Settings, models: Bundle) -> tuple[Settings, Bundle]:
    """They take half the time, and what is wrong with a camera shows in its boxes."""
    perception = settings.perception.model_copy(update={"min_crop_px": MAX_IMAGE_SIDE_PX + 1})
    kept = models.keys() & {"detector", "embedding", "association"}
    return settings.model_copy(update={"perception": perception}), {r: models[r] for r in kept}


def _row(
    name: str, source: Source, pipeline: Pipeline, logs: dict[str, CameraLog], stamps_ns: list[int]
) -> dict[str, object]:
    routes, sender = source.routes, pipeline.fusion.admission.senders.get(name)
    geometry = (sender and sender.geometry) or CameraGeometry(0, 0)
    height_m = pipeline.fusion.calibration.plausibility.height_m(name)
    rate_hz = logs[name].rate_hz if name in logs else 0.0
    if stamps_ns and stamps_ns[-1] > stamps_ns[0]:
        rate_hz = (len(stamps_ns) - 1) * 1e9 / (stamps_ns[-1] - stamps_ns[0])
    lens, field_deg = geometry.lens, geometry.field_of_view_deg
    return {
        "topic": routes.cameras[name] if routes else "",
        "camera_info": routes.lenses.get(name, "") if routes else "",
        "image": f"{geometry.width}x{geometry.height}" if geometry.width else "",
        "lens": f"{field_deg:.3g} deg {lens.model}" if lens else "",
        "calibration": geometry.calibration + ", moving" * bool(geometry.carrier),
        "height (m)": "" if height_m is None else f"{height_m:.3g}",
        "rate (Hz)": f"{rate_hz:.3g}" if rate_hz else "",
    }
