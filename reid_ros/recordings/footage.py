"""Reads videos and folders of pictures, one for each camera."""

import heapq
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from reid_ros.arrays import Pixels
from reid_ros.cameras.decoding import decode_file
from reid_ros.cameras.frame import Frame
from reid_ros.cameras.site import Site
from reid_ros.errors import InputError

VIDEO_SUFFIXES = (".avi", ".m4v", ".mkv", ".mov", ".mp4", ".mpg", ".ts", ".webm")
_PICTURE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".png")
# Nanoseconds since 1970 have this many digits.
_STAMP_DIGITS = 19

Pictures = Iterator[tuple[int, Callable[[], Pixels]]]


def is_footage(path: Path) -> bool:
    return bool(_pictures_in(path)) if path.is_dir() else path.suffix.lower() in VIDEO_SUFFIXES


class Footage:
    """A camera is named after its file or folder. All videos start at time 0."""

    def __init__(self, paths: list[Path], rate_hz: float | None) -> None:
        self.count = 0
        self.cameras: dict[str, Pictures] = {}
        for path in paths:
            name = path.resolve().name if path.is_dir() else path.stem
            if name in self.cameras:
                raise InputError(f"two sources would both be the camera '{name}'. Rename one.")
            count, self.cameras[name] = _folder(path, rate_hz) if path.is_dir() else _video(path)
            self.count += count

    def frames(self, site: Site) -> Iterator[Frame]:
        def of(camera: str) -> Iterator[Frame]:
            for stamp_ns, picture in self.cameras[camera]:
                geometry = site.geometry(camera, stamp_ns)
                arrival_ns = stamp_ns + round(geometry.clock_offset_s * 1e9)
                yield Frame(camera, stamp_ns, arrival_ns, geometry, picture)

        return heapq.merge(*map(of, sorted(self.cameras)), key=lambda frame: frame.arrival_ns)


def _video(path: Path) -> tuple[int, Pictures]:
    if not path.is_file():
        raise InputError(f"{path}: no such video.")
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    if not capture.grab():
        raise InputError(f"{path} can't be read as a video.")

    def pictures() -> Pictures:
        while (decoded := capture.retrieve())[0]:
            yield round(capture.get(cv2.CAP_PROP_POS_MSEC) * 1e6), partial(np.asarray, decoded[1])
            if not capture.grab():
                break
        capture.release()

    return max(int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), 0), pictures()


def _folder(path: Path, rate_hz: float | None) -> tuple[int, Pictures]:
    # By length first, so that frame10 comes after frame9.
    files = sorted(_pictures_in(path), key=lambda file: (len(file.stem), file.stem))
    if rate_hz:
        stamps = [round(index * 1e9 / rate_hz) for index in range(len(files))]
    elif all(file.stem.isdecimal() and len(file.stem) == _STAMP_DIGITS for file in files):
        stamps = [int(file.stem) for file in files]
    else:
        raise InputError(f"{path}: its pictures aren't named by their stamp_ns, so give --rate HZ.")
    return len(files), zip(stamps, (partial(decode_file, file) for file in files), strict=True)


def _pictures_in(folder: Path) -> list[Path]:
    return [
        file
        for file in folder.iterdir()
        if file.suffix.lower() in _PICTURE_SUFFIXES and not file.name.startswith(".")
    ]
