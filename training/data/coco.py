"""Reads and writes windshields as COCO boxes."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from reid_ros.atomic_file import atomic_file
from reid_ros.errors import InputError, invalid
from training.data.picture_copies import copy_pictures
from training.data.records import Dataset, Record, Subset

ANNOTATIONS = "annotations.json"
_VIEWPOINT_OF = {"front_glass": "front", "back_glass": "back", "windshield": None}


class _Image(BaseModel):
    id: int
    file_name: str
    path: str = ""
    model_labelled: bool = False


class _Category(BaseModel):
    id: int
    name: str


class _Annotation(BaseModel):
    image_id: int
    category_id: int
    bbox: tuple[float, float, float, float]
    iscrowd: bool = False


class _File(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def read_coco(path: Path) -> Dataset:
    """One file, or a folder whose subfolders have one each: train* and any to test on."""
    if path.is_file():
        return Dataset(path.resolve().parent.name, _records(path, path.parent))
    parts = {
        file.parent.name: _records(file, path) for file in sorted(path.glob(f"*/{ANNOTATIONS}"))
    }
    train = [record for name in parts if name.startswith("train") for record in parts[name]]
    tests = {name: Subset(part) for name, part in parts.items() if not name.startswith("train")}
    return Dataset(path.resolve().name, train, tests)


def write_coco(folder: Path, records: Sequence[Record]) -> None:
    """Writes the pictures and their boxes, laid out as labelling tools import them."""
    images: list[dict[str, object]] = []
    annotations: list[dict[str, object]] = []
    names = copy_pictures(folder, records)
    for number, (name, record) in enumerate(zip(names, records, strict=True), 1):
        height, width = record.picture().shape[:2]
        images.append(
            {"id": number, "file_name": Path(name).name, "width": width, "height": height}
            | {"model_labelled": record.model_labelled}
        )
        for box in record.windshields:
            annotations.append(
                {"id": len(annotations) + 1, "image_id": number, "category_id": 1, "iscrowd": 0}
                | {"bbox": [round(edge, 1) for edge in box], "area": round(box[2] * box[3], 1)}
            )
    categories = [{"id": 1, "name": "windshield"}]
    content = {"images": images, "categories": categories, "annotations": annotations}
    with atomic_file(folder / ANNOTATIONS) as draft:
        draft.write_text(json.dumps(content, indent=1) + "\n")


def read_annotations(file: Path) -> _File:
    try:
        return _File.model_validate_json(file.read_bytes())
    except ValidationError as error:
        raise invalid(file, error) from None


def _records(file: Path, root: Path) -> list[Record]:
    content = read_annotations(file)
    names = {category.id: category.name.lower() for category in content.categories}
    glass = {number: name for number, name in names.items() if name in _VIEWPOINT_OF}
    if not glass:
        raise InputError(f"{file} has no category named {', '.join(_VIEWPOINT_OF)}.")
    annotations = defaultdict(list)
    for annotation in content.annotations:
        if annotation.category_id in glass:
            if min(annotation.bbox[2:]) <= 0:
                raise InputError(f"{file}: a box of image {annotation.image_id} has no area.")
            annotations[annotation.image_id].append(annotation)
    records = []
    for image in content.images:
        # Labelling tools disagree on where a picture's place is written.
        places = [image.file_name, image.path, f"images/{image.file_name}"]
        paths = [file.parent / place for place in places]
        path = next((path for path in paths if path.is_file()), paths[0])
        views = {_VIEWPOINT_OF[glass[box.category_id]] for box in annotations[image.id]}
        viewpoint = views.pop() if len(views) == 1 else None
        records.append(
            Record(
                os.path.relpath(path, root),
                path,
                labels={"viewpoint": viewpoint} if viewpoint else {},
                windshields=tuple(box.bbox for box in annotations[image.id]),
                model_labelled=image.model_labelled,
            )
        )
    return records
