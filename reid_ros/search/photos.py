"""The crops of picture files."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from reid_ros.core.arrays import Floats, Pixels
from reid_ros.core.boxes import clipped
from reid_ros.errors import InputError
from reid_ros.matching.picture_files import picture_paths, read_picture
from reid_ros.models.preprocessing import cut_out
from reid_ros.search.crops import Crop
from reid_ros.search.vehicle_finder import VehicleFinder

_log = logging.getLogger(__name__)


def pictures_at(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such picture or folder.")
    if not path.is_dir():
        read_picture(path)
        return [path]
    if not (paths := picture_paths(path)):
        raise InputError(f"{path} holds no pictures.")
    return paths


def query_crops(paths: Sequence[Path], finder: VehicleFinder | None) -> list[Crop]:
    """Each photo's largest vehicle."""
    crops = []
    for path, boxes in _looked_at(paths, finder):
        if boxes is not None and len(boxes):
            box = ",".join(f"{value:.0f}" for value in boxes[0])
            rivals = f", the largest of {len(boxes)}. --box chooses another" * (len(boxes) > 1)
            _log.info("%s: searching for the vehicle at %s%s.", path, box, rivals)
        elif boxes is not None:
            _log.warning(
                "%s: no vehicle was found in it, so all of it is matched. Unless it is a crop, "
                "the results mean nothing: mark the vehicle with --box.",
                path,
            )
        crops.append(_crops(path, boxes)[0])
    return crops


def gallery_crops(paths: Sequence[Path], finder: VehicleFinder | None) -> list[Crop]:
    """All vehicles of each photo."""
    return [crop for path, boxes in _looked_at(paths, finder) for crop in _crops(path, boxes)]


def marked_crop(path: Path, box: Sequence[float]) -> Crop:
    boxes = np.array([box])
    height, width = read_picture(path).shape[:2]
    if clipped(boxes, width, height)[0, 2:].min() < 1:
        raise InputError(f"--box holds nothing of {path}, which is {width}x{height} pixels.")
    return _crops(path, boxes)[0]


def _looked_at(
    paths: Sequence[Path], finder: VehicleFinder | None
) -> list[tuple[Path, Floats | None]]:
    """The readable pictures and their boxes. One bad file shouldn't end a long search."""
    found = []
    for path in paths:
        try:
            picture = read_picture(path)
        except InputError as error:
            _log.warning("Left out: %s", error)
        else:
            found.append((path, finder.boxes(picture) if finder else None))
    if not found:
        raise InputError(f"none of the pictures in {paths[0].parent} is readable.")
    return found


def _crops(path: Path, boxes: Floats | None) -> list[Crop]:
    if boxes is None or not len(boxes):
        return [Crop(path, partial(read_picture, path))]
    return [Crop(path, partial(_part, path, box)) for box in boxes]


def _part(path: Path, box: Floats) -> Pixels:
    return np.array(cut_out(read_picture(path), box[None])[0])
