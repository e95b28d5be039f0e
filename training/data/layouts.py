"""Recognizes a data set by its layout."""

from pathlib import Path

from reid_ros.errors import InputError
from training.data import coco, crops_csv, scene, vehicle_id, veri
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
    if (path / vehicle_id.LISTS).exists() or (path / "attribute" / "img2vid.txt").exists():
        return vehicle_id.read_vehicle_id(path)
    if any((path / part).exists() for part in (veri.TRAIN, veri.GALLERY, veri.QUERIES)):
        return veri.read_veri(path)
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
    return read_folders(path, folder_label)
