"""What a recording tells of each camera before it is placed: its size, its lens and its view."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reid_ros.cameras.background import median_picture
from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.cameras.decoding import CorruptImageError
from reid_ros.cameras.frame import Frame
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.site import Site
from reid_ros.core.arrays import Pixels
from reid_ros.errors import InputError
from reid_ros.recordings.excerpt import Excerpt
from reid_ros.recordings.sources import Source, open_source

# CameraInfo may come later than the first image, and only time tells that a camera moves.
_WATCH_NS = 3_000_000_000
_SAMPLE_NS = 1_000_000_000


@dataclass(frozen=True)
class View:
    geometry: CameraGeometry
    """At the size of its pictures."""
    picture: Pixels | None
    """None if the recording holds boxes only."""


class _GrowingSite(Site):
    """Cameras join the file one recording at a time, so names that differ are no misspelling."""

    def require_known(self, cameras: list[str]) -> None:
        pass


@dataclass(frozen=True)
class Recording:
    paths: list[Path]
    rate_hz: float | None = None
    topics: str = "*"
    uncalibrated: bool = False

    def source(self, file: CamerasFile) -> Source:
        site = _GrowingSite(file, self.uncalibrated)
        return open_source(
            self.paths, site, excerpt=Excerpt(rate_hz=self.rate_hz), topics=self.topics
        )

    def fixed_views(self, file: CamerasFile, samples: int = 1) -> dict[str, View]:
        """From the first seconds. Each picture is the median of `samples`, a second apart."""
        # A homography in the file would hide the lens that CameraInfo knows.
        entries = {n: e.model_copy(update={"homography": None}) for n, e in file.cameras.items()}
        source = self.source(file.model_copy(update={"cameras": entries}))
        geometries: dict[str, CameraGeometry] = {}
        pictures = defaultdict[str, list[Pixels]](list)
        due_ns: dict[str, int] = {}
        until_ns = 0
        for frame in source.frames:
            name = frame.camera
            if name not in geometries:
                until_ns = frame.arrival_ns + max(_WATCH_NS, samples * _SAMPLE_NS)
            elif frame.arrival_ns > until_ns and len(geometries) >= len(source.cameras):
                break
            geometries[name] = frame.geometry
            wanted = len(pictures[name]) < samples and frame.arrival_ns >= due_ns.get(name, -np.inf)
            if wanted and isinstance(frame, Frame):
                try:
                    pictures[name].append(frame.picture())
                except CorruptImageError:
                    continue
                due_ns[name] = frame.arrival_ns + _SAMPLE_NS
        views = {}
        for name, geometry in sorted(geometries.items()):
            if geometry.carrier:
                continue
            if pictures[name]:
                picture = median_picture(pictures[name])
                views[name] = View(geometry.resized(picture.shape[1], picture.shape[0]), picture)
            elif source.has_pictures:
                raise InputError(f"{name}: none of its first images could be decoded.")
            else:
                views[name] = View(geometry, None)
        if not views:
            raise InputError("the recording has no images or boxes of a camera that stands still.")
        return views
