"""Runs fusion on a recording until it has learnt the views, and saves them."""

from collections.abc import Iterator
from pathlib import Path

from reid_ros.calibration.changes import Changes
from reid_ros.calibration.target_file import TargetFile
from reid_ros.calibration.views import Recording, View
from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.cameras.frame import Frame
from reid_ros.errors import InputError
from reid_ros.fusion.autocalibration.placement import Placement
from reid_ros.models.bundle import for_fusion, load_models
from reid_ros.pipeline import Pipeline
from reid_ros.progress import progress_bar
from reid_ros.recordings.boxes_csv import BoxFrame
from reid_ros.recordings.sources import Source
from reid_ros.settings import read_settings

# Fusion drops a view that proves wrong, and is given this long to do so.
_PROBATION_NS = 20_000_000_000


def calibrate_by_traffic(
    recording: Recording, target: TargetFile, config: Path | None, models: Path | None
) -> None:
    settings, file = read_settings(config), target.read()
    views = recording.fixed_views(file)
    wanted = _unplaced(views, file, recording.uncalibrated)
    source = recording.source(file)
    bundle = load_models(models)
    pipeline = Pipeline(settings, bundle if source.has_pictures else for_fusion(bundle, False))
    placement = _watched(source, pipeline, wanted)
    learnt = placement.homographies()
    # The view that a made-up map starts from is only a guess until another agrees with it.
    if len(learnt) < (2 if placement.own_map else 1):
        raise InputError(
            "the traffic didn't tell how the views lie to each other. Record for longer, "
            "with many vehicles that pass through two views at once, or use --map."
        )
    # The file may have been edited in all that time.
    changes = Changes(target.read())
    for name in sorted(wanted):
        if name in learnt:
            changes.place(name, learnt[name])
        print(f"{name}: {'learnt' if name in learnt else 'not learnt: too little shared traffic'}.")
    target.apply(changes)
    if placement.own_map:
        print(
            "No camera was placed, so the map's zero and north are arbitrary, and its scale rough."
        )
        if notice := changes.notice(views):
            print(notice)
    print(f"Saved {target.path}")


def _unplaced(views: dict[str, View], file: CamerasFile, uncalibrated: bool) -> set[str]:
    """The cameras to be learnt. Raises at once if learning them can't succeed."""
    placed = {name for name, view in views.items() if view.geometry.calibrated}
    if not uncalibrated:
        placed |= {name for name, entry in file.cameras.items() if entry.homography} & views.keys()
    if placed == views.keys():
        raise InputError("every fixed camera is placed already. To learn anew, add --uncalibrated.")
    if len(views) == 1:
        raise InputError("learning needs two fixed cameras that see the same traffic.")
    if file.origin and not placed:
        raise InputError(
            "the cameras file has an origin, which the traffic can't find. "
            "Place one camera with --map or --points first, or name another file."
        )
    return views.keys() - placed


def _watched(source: Source, pipeline: Pipeline, wanted: set[str]) -> Placement:
    """Stops early once all that are `wanted` have held for a while."""
    lacking_ns = 0
    with progress_bar("Watching the traffic", source.count) as advance:

        def frames() -> Iterator[Frame | BoxFrame]:
            for frame in source.frames:
                yield frame
                advance()

        for moment in pipeline.run(frames()):
            if wanted - pipeline.fusion.calibration.placement.homographies().keys():
                lacking_ns = moment.stamp_ns
            elif moment.stamp_ns - lacking_ns > _PROBATION_NS:
                break
    return pipeline.fusion.calibration.placement
