"""Cuts the vehicles of a finished run out of its recording."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from reid_ros.cameras.decoding import CorruptImageError, decode_encoded
from reid_ros.cameras.frame import Frame
from reid_ros.errors import InputError
from reid_ros.labels import LABELS, MOTOR_VEHICLES
from reid_ros.models.preprocessing import cut_out
from reid_ros.progress import progress_bar
from reid_ros.recordings.recording import Recording
from reid_ros.recordings.result_folder import DETECTIONS, SUMMARY
from reid_ros.recordings.sources import Source
from reid_ros.recordings.summary import is_partial
from reid_ros.review.crops import crop_shots
from reid_ros.review.run import BOX, Run
from reid_ros.review.shots import fitted, jpeg
from reid_ros.search.crops import Crop, RunImage, RunVehicle

_SIDE_PX, _QUALITY = 320, 95
_log = logging.getLogger(__name__)


def is_run(path: Path) -> bool:
    return (path / SUMMARY).is_file() and (path / DETECTIONS).is_file()


def run_crops(folder: Path, sources: Sequence[Path] = ()) -> list[Crop]:
    """The best views of each motor vehicle. `sources` stand in for those that the run names."""
    source, run = _source(folder, sources), _read(folder)
    # People are never described, so that nobody can be searched for.
    run.boxes = run.boxes[run.boxes["label"].isin([LABELS[code] for code in MOTOR_VEHICLES])]
    if run.boxes.empty:
        raise InputError(f"the run in {folder} lists no motor vehicle.")
    chosen = run.boxes.loc[list(crop_shots(run))]
    crops = list(_cut(run, chosen, source))
    if not crops:
        raise InputError(
            f"the recording has none of the images that {folder} was made from. "
            "Give the run's own recording as --source."
        )
    if missing := chosen["vehicle_id"].nunique() - len({crop.owner for crop in crops}):
        _log.warning("%d vehicles can't be found, since the recording lacks their images.", missing)
    if is_partial(folder):
        _log.warning("%s is partial: the run was stopped, or is still going.", folder)
    return crops


def _source(folder: Path, sources: Sequence[Path]) -> Source:
    recording = Recording.of_run(folder)
    recording.sources = list(sources) or recording.sources
    if not recording.sources:
        raise InputError(
            f"{folder} names no recording with pictures, and a run keeps none of its own. "
            "Give the bag or the videos that it saw as --source."
        )
    for path in recording.sources:
        if not path.exists():
            raise InputError(f"{path}, the run's recording, is missing. Give it as --source.")
    return recording.open()


def _read(folder: Path) -> Run:
    try:
        return Run(folder)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"the results in {folder} are damaged ({error!r}). Run `reid replay` again."
        ) from None


def _vehicles(run: Run) -> dict[int, RunVehicle]:
    vehicles = {}
    for number, rows in run.boxes.sort_values("t").groupby("vehicle_id"):
        cameras = tuple(run.cameras[camera] for camera in rows["camera"].unique())
        first_s, last_s = rows["t"].iloc[[0, -1]] / 1000
        vehicles[number] = RunVehicle(number, rows["label"].mode()[0], first_s, last_s, cameras)
    return vehicles


def _cut(run: Run, chosen: pd.DataFrame, source: Source) -> Iterator[Crop]:
    vehicles, wanted = _vehicles(run), defaultdict(list)
    for row, camera, stamp_ns in chosen[["camera", "stamp_ns"]].itertuples():
        wanted[run.cameras[camera], stamp_ns].append(row)
    with progress_bar("Reading the recording", source.count) as advance:
        for frame in source.frames:
            advance()
            if not isinstance(frame, Frame) or (frame.camera, frame.stamp_ns) not in wanted:
                continue
            rows = chosen.loc[wanted.pop((frame.camera, frame.stamp_ns))]
            try:
                parts = cut_out(frame.picture(), rows[BOX].to_numpy())
            except CorruptImageError:
                continue
            for part, number, t in zip(parts, rows["vehicle_id"], rows["t"], strict=True):
                pixels = partial(decode_encoded, jpeg(fitted(part, _SIDE_PX), _QUALITY))
                image = RunImage(frame.camera, frame.stamp_ns, t / 1000)
                yield Crop(vehicles[number], pixels, image)
