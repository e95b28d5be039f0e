"""Recognizes a data set by its layout."""

from collections.abc import Callable
from pathlib import Path

from reid_ros.errors import InputError
from training.data import ai_city, coco, crops_csv, market, scene, vehicle_id, veri, veri_wild
from training.data.checks import check_disjoint
from training.data.folders import read_folders
from training.data.records import Dataset
from training.data.two_camera_crops import read_two_camera_crops

LABEL_FILES = (crops_csv.CROPS, coco.ANNOTATIONS, scene.LABELS)


def read_dataset(path: Path, folder_label: str | None = None) -> Dataset:
    """`folder_label` says what the names of plain folders mean, if not identities."""
    dataset = _read(path, folder_label)
    if not dataset.train:
        raise InputError(
            f"{path} has no pictures to train on. "
            "See docs/training.md for the layouts that can be read."
        )
    check_disjoint(dataset)
    return dataset


def _read(path: Path, folder_label: str | None) -> Dataset:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    if path.is_file():
        is_json = path.suffix.lower() == ".json"
        return coco.read_coco(path) if is_json else crops_csv.read_crops_csv(path)
    if reader := _published(path):
        return reader(path)
    if (path / crops_csv.CROPS).exists():
        return crops_csv.read_crops_csv(path / crops_csv.CROPS)
    if (path / scene.LABELS).exists() or (path / "bag").exists():
        return scene.read_scene(path)
    if (path / coco.ANNOTATIONS).exists():
        return coco.read_coco(path / coco.ANNOTATIONS)
    if any(path.glob(f"*/{coco.ANNOTATIONS}")):
        return coco.read_coco(path)
    if (path / "images" / "train").exists():
        return read_two_camera_crops(path)
    # An archive unpacks into a folder of its own, or into two.
    for pattern in ("[!.]*/", "[!.]*/[!.]*/"):
        inner = sorted(filter(_published, path.glob(pattern)))
        if len(inner) > 1:
            names = ", ".join(str(folder.relative_to(path)) for folder in inner)
            raise InputError(f"{path} holds several data sets: {names}. Give one as --data.")
        if inner:
            return _read(inner[0], folder_label)
    return read_folders(path, folder_label)


def _published(folder: Path) -> Callable[[Path], Dataset] | None:
    """The reader of the published data set whose layout the folder has."""

    def holds(*names: str) -> bool:
        return any((folder / name).exists() for name in names)

    if holds(veri_wild.INFO) or (
        holds(vehicle_id.LISTS) and holds("images") and not holds("image")
    ):
        return veri_wild.read_veri_wild
    if holds(vehicle_id.LISTS, "attribute/img2vid.txt"):
        return vehicle_id.read_vehicle_id
    if holds(veri.TRAIN, veri.GALLERY, veri.QUERIES):
        return ai_city.read_ai_city if ai_city.is_ai_city(folder) else veri.read_veri
    return market.read_market if holds(market.TRAIN, market.GALLERY) else None
