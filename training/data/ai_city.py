"""Reads the AI City Challenge's CityFlow-ReID (Tang et al., 2019): VeRi's folders, by number."""

from pathlib import Path

from reid_ros.errors import InputError
from reid_ros.matching.picture_files import picture_paths
from training.data.records import Dataset, Record
from training.data.veri import TRAIN, TRAIN_LABELS, xml_items


def is_ai_city(folder: Path) -> bool:
    first = next((folder / TRAIN).glob("[!.]*.jpg"), None)
    return first is not None and first.stem.isdecimal()


def read_ai_city(folder: Path) -> Dataset:
    """The training side alone, since the challenge keeps its test identities secret."""
    items, records = xml_items(folder / TRAIN_LABELS), []
    for path in picture_paths(folder / TRAIN):
        if not (item := items.get(path.name, {})).get("vehicleID"):
            raise InputError(
                f"{path}: its name doesn't tell its vehicle, and {folder / TRAIN_LABELS} "
                "doesn't either. AI City's layout needs that file, with every picture in it."
            )
        name = path.relative_to(folder).as_posix()
        records.append(Record(name, path, item["vehicleID"], item.get("cameraID", "")))
    return Dataset(folder.resolve().name, records)
