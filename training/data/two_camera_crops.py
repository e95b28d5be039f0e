"""Reads images/{train,test}/<type>_<id>_cam<n>.jpg, the layout of Nguyen et al."""

import re
from pathlib import Path

from reid_ros.errors import InputError
from reid_ros.matching.picture_files import picture_paths
from training.data.records import Dataset, Record, Subset

_PICTURES = 1134
_NAME = re.compile(r"(([a-z]+)_\d+)_(cam\d+)")


def is_two_camera_crops(dataset: Dataset) -> bool:
    """Whatever its folder is called."""
    names = [Path(record.name) for record in dataset.records()]
    return len(names) == _PICTURES and all(_NAME.fullmatch(name.stem) for name in names)


def read_two_camera_crops(folder: Path) -> Dataset:
    train, test = (
        [_record(folder, path) for path in picture_paths(folder / "images" / side)]
        for side in ("train", "test")
    )
    return Dataset(folder.resolve().name, train, {"test": Subset(test)} if test else {})


def _record(folder: Path, path: Path) -> Record:
    named = _NAME.fullmatch(path.stem)
    if named is None:
        raise InputError(f"{path}: expected a name like car_0001_cam1.jpg.")
    identity, kind, camera = named.groups()
    name = path.relative_to(folder).as_posix()
    return Record(name, path, identity, camera, labels={"type": kind})
