"""Finds, reads and writes pictures on disk."""

from pathlib import Path
from typing import cast

import cv2
import numpy as np

from reid_ros.atomic_file import atomic_file
from reid_ros.core.arrays import Pixels
from reid_ros.errors import InputError

_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".png", ".ppm", ".tif", ".tiff", ".webp"}


def picture_paths(folder: Path) -> list[Path]:
    """The pictures at any depth under `folder`, sorted, without hidden files and folders."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in _SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and not path.is_dir()
    )


def read_picture(path: Path) -> Pixels:
    try:
        encoded = np.fromfile(path, np.uint8)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    picture = cv2.imdecode(encoded, cv2.IMREAD_COLOR) if len(encoded) else None
    if picture is None:
        raise InputError(f"{path} is not a readable picture. Replace or remove it.")
    return cast(Pixels, picture)


def write_picture(path: Path, picture: Pixels) -> None:
    with atomic_file(path) as draft:
        draft.write_bytes(cv2.imencode(path.suffix, picture)[1].tobytes())
