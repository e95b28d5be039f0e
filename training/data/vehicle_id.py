"""Reads VehicleID (Liu et al., 2016) as it is published."""

from pathlib import Path

from reid_ros.errors import InputError
from training.data.records import Dataset, Record, Subset

LISTS = "train_test_split"
_SUBSETS = {"small": 800, "medium": 1600, "large": 2400}
_ATTRIBUTE_FILES = {"colour": "color_attr.txt", "model": "model_attr.txt"}


def read_vehicle_id(folder: Path) -> Dataset:
    attributes = {
        attribute: dict(_pairs(folder / "attribute" / file))
        for attribute, file in _ATTRIBUTE_FILES.items()
        if (folder / "attribute" / file).exists()
    }

    def records(file: str) -> list[Record]:
        return [
            Record(
                f"image/{picture}.jpg",
                folder / "image" / f"{picture}.jpg",
                identity,
                labels={name: of[identity] for name, of in attributes.items() if identity in of},
            )
            for picture, identity in _pairs(folder / LISTS / file)
        ]

    tests = {name: Subset(records(f"test_list_{size}.txt")) for name, size in _SUBSETS.items()}
    return Dataset(folder.resolve().name, records("train_list.txt"), tests)


def _pairs(path: Path) -> list[tuple[str, str]]:
    if not path.is_file():
        raise InputError(f"{path} is missing, and VehicleID's layout has it.")
    pairs = []
    for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
        match line.split():
            case [first, second]:
                pairs.append((first, second))
            case [_, *_]:
                raise InputError(f"{path}, line {number}: expected two numbers, not '{line}'.")
    return pairs
