"""Reads a folder of pictures whose boxes are in YOLO's, Pascal VOC's or COCO's format."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
from PIL import ExifTags, Image

from reid_ros.core.arrays import Floats
from reid_ros.errors import InputError
from reid_ros.yaml_file import read_yaml
from training.data.coco import read_annotations

_PICTURES = (".jpg", ".jpeg", ".png")
_NAME_FILES = ("*.yaml", "*.yml", "*.names", "classes.txt", "_darknet.labels")
_MAX_FRACTION = 1.5

Rows = list[tuple[str, Sequence[float]]]
"""Each box's class, and its x, y, width and height in pixels."""


@dataclass(frozen=True)
class AnnotatedPicture:
    path: Path
    size: tuple[int, int]
    names: list[str]
    boxes: Floats
    annotated: bool
    """Whether any file gives its boxes. Such a file may be empty."""


def pictures_in(folder: Path) -> list[Path]:
    paths = [path for path in _visible(folder, "*") if path.suffix.lower() in _PICTURES]
    if not paths:
        raise InputError(f"{folder} holds no JPEG or PNG pictures.")
    return paths


def unannotated(path: Path) -> AnnotatedPicture:
    return AnnotatedPicture(path, _size(path), [], np.zeros((0, 4)), annotated=False)


def read_boxes(
    folder: Path, paths: Sequence[Path], names: Sequence[str] = ()
) -> list[AnnotatedPicture]:
    """These pictures of the folder. `names` are YOLO's classes, where no file lists them."""
    coco = _coco_rows(folder)
    names = names or _yolo_names(folder)
    pictures = []
    for path in paths:
        size, rows = _size(path), coco.get(path.resolve())
        file = next((file for file in _label_files(path, folder) if file.is_file()), None)
        if rows is None and file:
            rows = _voc_rows(file) if file.suffix == ".xml" else _yolo_rows(file, size, names)
        boxes = np.array([box for _, box in rows or []], float).reshape(-1, 4)
        if not np.isfinite(boxes).all():
            raise InputError(f"a box of {path} is not a finite number.")
        classes = [name for name, _ in rows or []]
        pictures.append(AnnotatedPicture(path, size, classes, boxes, rows is not None))
    return pictures


def _visible(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.rglob(pattern) if not path.name.startswith("."))


def _size(path: Path) -> tuple[int, int]:
    try:
        with Image.open(path) as picture:
            size, turn = picture.size, picture.getexif().get(ExifTags.Base.Orientation, 1)
    except (OSError, Image.DecompressionBombError):
        raise InputError(f"{path} can't be read as a picture. Remove it.") from None
    if turn > 1:
        raise InputError(
            f"{path} is turned by its EXIF tag, and labelling tools differ on what its boxes "
            "then mean. Export the pictures upright."
        )
    return size


def _label_files(path: Path, folder: Path) -> Iterator[Path]:
    """Beside the picture, or at its place in a sister of a folder above it."""
    parts = path.relative_to(folder).parts
    places = [path] + [
        folder.joinpath(*parts[:depth], sister, *parts[depth + 1 :])
        for depth in range(len(parts) - 1)
        for sister in ("labels", "Annotations", "annotations")
    ]
    return (place.with_suffix(suffix) for place in places for suffix in (".txt", ".xml"))


def _lines(file: Path) -> list[str]:
    try:
        return file.read_text("utf-8-sig").splitlines()
    except UnicodeError:
        raise InputError(f"{file}: not UTF-8 text. Save it as UTF-8.") from None


def _yolo_names(folder: Path) -> list[str]:
    lists = {}
    for file in (file for pattern in _NAME_FILES for file in _visible(folder, pattern)):
        if file.suffix not in (".yaml", ".yml"):
            lists[file] = [line.strip() for line in _lines(file) if line.strip()]
        elif isinstance(names := read_yaml(file).get("names"), dict):
            lists[file] = [str(names.get(str(n), n)) for n in range(len(names))]
        elif isinstance(names, list):
            lists[file] = [str(name) for name in names]
    if len({tuple(names) for names in lists.values()}) > 1:
        raise InputError(
            f"{' and '.join(map(str, lists))} list different classes. "
            "Give each data set an entry of its own under `sets`."
        )
    return next(iter(lists.values()), [])


def _yolo_rows(file: Path, size: tuple[int, int], names: Sequence[str]) -> Rows:
    rows: Rows = []
    for number, line in enumerate(_lines(file), 1):
        if not line.strip():
            continue
        try:
            index, *values = map(float, line.split())
            # A score may follow a box. More numbers are the corners of an outline.
            points = np.reshape(values[:4] if len(values) == 5 else values, (-1, 2))
            if len(points) < 2 or not index.is_integer() or np.abs(points).max() > _MAX_FRACTION:
                raise ValueError
        except ValueError:
            raise InputError(
                f"{file}, line {number}: expected a class number, and a box's centre and size "
                "as fractions of the picture."
            ) from None
        if not 0 <= index < len(names):
            raise InputError(
                f"{file}, line {number}: class {index:g} has no name. "
                "List the names in data.yaml or classes.txt."
            )
        if len(points) == 2:
            points = points[0] + np.outer((-0.5, 0.5), points[1])
        rows.append((names[int(index)], [*(points.min(0) * size), *(np.ptp(points, 0) * size)]))
    return rows


def _voc_rows(file: Path) -> Rows:
    rows: Rows = []
    try:
        for thing in ElementTree.parse(file).findall("object"):
            left, top, right, bottom = (
                float(thing.findtext(f"bndbox/{edge}", ""))
                for edge in ("xmin", "ymin", "xmax", "ymax")
            )
            box = left, top, right - left, bottom - top
            rows.append((thing.findtext("name", "").strip(), box))
    except (ElementTree.ParseError, ValueError) as error:
        raise InputError(f"{file} is not a Pascal VOC file: {error}.") from None
    return rows


def _coco_rows(folder: Path) -> dict[Path, Rows]:
    rows: dict[Path, Rows] = {}
    files = [file for file in _visible(folder, "*.json") if b'"bbox"' in file.read_bytes()]
    by_name = defaultdict(list)
    for path in pictures_in(folder) if files else ():
        by_name[path.name].append(path.resolve())
    for file in files:
        content = read_annotations(file)
        names = {category.id: category.name for category in content.categories}
        found: dict[int, Rows] = defaultdict(list)
        for box in content.annotations:
            name = "crowd" if box.iscrowd else names.get(box.category_id, "")
            found[box.image_id].append((name, box.bbox))
        for image in content.images:
            beside, named = file.parent / image.file_name, by_name[Path(image.file_name).name]
            if not beside.is_file() and len(named) > 1:
                raise InputError(f"{file}: {image.file_name} may be any of {len(named)} pictures.")
            for path in [beside.resolve()] if beside.is_file() else named:
                rows[path] = found[image.id]
    return rows
