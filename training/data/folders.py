"""Reads a folder of pictures for each identity, or for each value of a label."""

import re
from pathlib import Path

from reid_ros.errors import InputError
from reid_ros.matching.picture_files import picture_paths
from training.data.records import Dataset, Record, Subset

VEHICLE_TYPES = {"bike", "car", "juggernaut", "minibus", "pickup", "truck"}
"""The folders of Zenodo record 6634554, which are types and not identities."""
_SIDE = re.compile(
    r"(.*[_-])?(train|training|val|valid|test|query|gallery)([_-].*)?", re.IGNORECASE
)


def read_folders(folder: Path, label: str | None = None) -> Dataset:
    """With `label`, folder names are its values. They may stand under train/ and test/."""
    names = {path.name for path in folder.glob("[!.]*/")}
    if names == VEHICLE_TYPES:
        label = label or "type"

    def records(parent: Path) -> list[Record]:
        found = []
        for path in picture_paths(parent):
            group, *rest = path.relative_to(parent).parts
            if not rest:
                raise InputError(
                    f"{path} is in no {label or 'identity'}'s folder. "
                    "See docs/training.md for the layouts that can be read."
                )
            name = path.relative_to(folder).as_posix()
            labels = {label: group} if label else {}
            found.append(Record(name, path, "" if label else group, labels=labels))
        return found

    name = folder.resolve().name
    if "train" not in names:
        if len(sides := sorted(filter(_SIDE.fullmatch, names))) * 2 > len(names):
            raise InputError(
                f"{folder}: {', '.join(sides)} look like the sides of a split, in a layout that "
                "can't be read. List the pictures in a CSV file, as docs/training.md shows."
            )
        return Dataset(name, records(folder))
    if strays := names - {"train", "test"}:
        raise InputError(f"{folder / min(strays)}: only test/ may stand beside train/.")
    test = records(folder / "test")
    return Dataset(name, records(folder / "train"), {"test": Subset(test)} if test else {})
