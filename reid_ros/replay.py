"""Runs a recording through the pipeline into the result files."""

from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from time import perf_counter
from typing import Any

from reid_ros.cameras.frame import Frame
from reid_ros.errors import InputError
from reid_ros.models.bundle import Bundle
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.boxes_csv import BoxFrame
from reid_ros.recordings.results import ResultWriter
from reid_ros.recordings.sources import Source
from reid_ros.settings import Settings


def replay_source(
    source: Source, settings: Settings, models: Bundle, out: Path, advance: Callable[[], None]
) -> dict[str, Any]:
    """Returns the summary. `advance` is called for each image."""
    used = models if source.has_pictures else {}
    start = perf_counter()
    pipeline = Pipeline(settings, used)
    loaded = perf_counter()
    images = 0

    def frames() -> Iterator[Frame | BoxFrame]:
        nonlocal images
        for frame in source.frames:
            yield frame
            images += 1
            advance()

    writer, complete = ResultWriter(out), False
    try:
        for moment in pipeline.run(frames()):
            with pipeline.times.of("write"):
                writer.write(moment)
        complete = True
    finally:
        seconds = {**pipeline.times.seconds, "total": perf_counter() - loaded}
        corrupt = pipeline.perception.corrupt.total() if pipeline.perception else 0
        details = {
            "counts": {"images": images, "corrupt_images": corrupt, **pipeline.fusion.counts},
            "start_up_s": round(loaded - start, 2),
            "ms_per_image": {
                name: round(1e3 * s / max(images, 1), 2) for name, s in seconds.items()
            },
            "cameras": {name: asdict(health) for name, health in pipeline.fusion.health().items()},
            "device": pipeline.device,
            "settings": settings.model_dump(),
            "models": {
                role: {"architecture": m.card.architecture, **m.card.options, "hash": m.hash}
                for role, m in used.items()
            },
        }
        summary = writer.close(complete, details)
    if corrupt == images:
        raise InputError(f"none of the {images} images could be decoded.")
    return summary
