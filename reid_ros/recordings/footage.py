"""Reads videos and folders of pictures, one for each camera."""

import heapq
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from reid_ros.cameras.bit_depth import BitDepth
from reid_ros.cameras.decoding import decode_file
from reid_ros.cameras.frame import Frame
from reid_ros.cameras.site import Site
from reid_ros.core.arrays import Pixels
from reid_ros.errors import InputError, unknown_name
from reid_ros.recordings import video

_PICTURE_SUFFIXES = (".bmp", ".jpeg", ".jpg", ".png")
# Nanoseconds since 1970 have this many digits.
_STAMP_DIGITS = 19

Pictures = Iterator[tuple[int, Callable[[], Pixels], Callable[[], bytes] | None]]
"""Each one's stamp, and its frame's `picture` and `encoded`."""


def is_footage(path: Path) -> bool:
    if path.is_dir():
        return bool(_files_in(path, (*_PICTURE_SUFFIXES, *video.SUFFIXES)))
    return path.suffix.lower() in video.SUFFIXES


class Footage:
    """A camera is named after its file or folder. It starts at 0, or at its time in `starts_ns`."""

    def __init__(
        self,
        paths: list[Path],
        rate_hz: float | None,
        starts_ns: Mapping[str, int],
        warn: Callable[[str], None],
    ) -> None:
        self.count = 0
        self.cameras: dict[str, Pictures] = {}
        self._starts_ns, self._warn = {_composed(n): at for n, at in starts_ns.items()}, warn
        paths = [each for path in paths for each in _files_in(path, video.SUFFIXES) or [path]]
        names = [path.resolve().name if path.is_dir() else path.stem for path in paths]
        if len(paths) > 1 == len(set(names)):  # As in north/video.mp4 and south/video.mp4.
            names = [path.resolve().parent.name for path in paths]
        names = list(map(_composed, names))
        for name, path in zip(names, paths, strict=True):
            if name in self.cameras:
                raise InputError(f"two sources would both be the camera '{name}'. Rename one.")
            count, pictures = _folder(path, rate_hz) if path.is_dir() else self._video(path)
            self.cameras[name] = pictures
            self.count += count
        for name in sorted(self._starts_ns.keys() - self.cameras.keys()):
            raise InputError(f"--start: {unknown_name('camera', name, names)}")

    def frames(self, site: Site) -> Iterator[Frame]:
        def of(camera: str) -> Iterator[Frame]:
            for own_ns, picture, encoded in self.cameras[camera]:
                stamp_ns = own_ns + self._starts_ns.get(camera, 0)
                geometry = site.geometry(camera, stamp_ns)
                arrival_ns = stamp_ns + round(geometry.clock_offset_s * 1e9)
                yield Frame(camera, stamp_ns, arrival_ns, geometry, picture, encoded)

        return heapq.merge(*map(of, sorted(self.cameras)), key=lambda frame: frame.arrival_ns)

    def _video(self, path: Path) -> tuple[int, Pictures]:
        film = video.Video(path, self._warn)
        return film.count, ((at, picture, None) for at, picture in film.pictures())


def _composed(name: str) -> str:
    """macOS stores an accent as two characters, and keyboards type it as one."""
    return unicodedata.normalize("NFC", name)


def _folder(path: Path, rate_hz: float | None) -> tuple[int, Pictures]:
    # Numbers count by their value, so that frame10 comes after frame9.
    files = sorted(
        _files_in(path, _PICTURE_SUFFIXES),
        key=lambda file: re.sub(r"\d+", lambda number: number[0].zfill(24), file.stem),
    )
    if all(file.stem.isdecimal() and len(file.stem) == _STAMP_DIGITS for file in files):
        stamps = [int(file.stem) for file in files]
    elif rate_hz:
        stamps = [round(index * 1e9 / rate_hz) for index in range(len(files))]
    else:
        raise InputError(f"{path}: its pictures aren't named by their stamp_ns, so give --rate HZ.")
    depth = BitDepth()
    return len(files), (
        (at, partial(decode_file, file, depth), file.read_bytes)
        for at, file in zip(stamps, files, strict=True)
    )


def _files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    return sorted(file for file in folder.glob("[!.]*") if file.suffix.lower() in suffixes)
