"""Goes through the recording again, and decodes only the images that the report shows."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from reid_ros.cameras.background import median_picture
from reid_ros.cameras.decoding import CorruptImageError, decode_encoded
from reid_ros.cameras.frame import Frame
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Bools, Floats, Pixels
from reid_ros.core.boxes import corners
from reid_ros.prefetch import core_count, prefetched
from reid_ros.recordings.sources import Source
from reid_ros.review.run import BOX, Run
from reid_ros.review.shots import Shot, data_url, fitted, jpeg

MAX_FILM_PICTURES = 800
FILM_SIDE_PX = 640
_STILLS, _STILL_SIDE_PX = 7, 1280
_ROUTE_POINTS = 5000
_MOVED_M = 1.0


@dataclass
class Camera:
    geometry: CameraGeometry = field(default_factory=lambda: CameraGeometry(0, 0))
    film: list[dict[str, Any]] = field(default_factory=list)
    """Pictures, each with its time and its boxes."""
    route: list[tuple[int, float, float]] = field(default_factory=list)
    stills: list[bytes] = field(default_factory=list)
    still_boxes: list[Floats] = field(default_factory=list)
    """Each still's, in the image's own pixels."""

    @property
    def moves(self) -> bool:
        return bool(self.route) and np.ptp(self.route, axis=0)[1:].max() > _MOVED_M

    def empty_road(self) -> Pixels | None:
        """What is left of a fixed view when most of its pictures must agree."""
        if self.moves or not self.stills:
            return None
        return median_picture([decode_encoded(still) for still in self.stills])

    def clear(self, road: Pixels) -> Bools:
        """Which pixels of the empty road are that, and not a vehicle that stood there."""
        covered, scale = np.zeros(road.shape[:2], int), len(road) / self.geometry.height
        for boxes in self.still_boxes:
            for left, top, right, bottom in (corners(boxes) * scale).clip(0).astype(int):
                covered[top:bottom, left:right] += 1
        clear: Bools = 2 * covered < len(self.still_boxes)
        return clear


@dataclass(frozen=True)
class _Job:
    number: int
    frame: Frame
    shots: list[Hashable]
    film: bool
    still: bool


class Album:
    def __init__(
        self, run: Run, source: Source, shots: Mapping[Any, Shot], advance: Callable[[], None]
    ) -> None:
        self.cameras = [Camera() for _ in run.cameras]
        self.taken: dict[Any, str] = {}
        """The pictures of the `shots` that could be taken."""
        self._run, self._shots, self._advance = run, shots, advance
        self._numbers = {name: number for number, name in enumerate(run.cameras)}
        self._slots: dict[tuple[int, str], int] = {}
        self._rows = run.boxes[["t", "vehicle_id", *BOX]].round().astype(np.int64).to_numpy()
        threads = min(core_count(), 4)
        for job, size, film, still, taken in prefetched(self._develop, self._jobs(source), threads):
            camera = self.cameras[job.number]
            if size:
                name = job.frame.camera
                camera.geometry = run.as_used(name, job.frame.geometry).resized(*size)
            camera.film += [self._captioned(job, film)] if film else []
            if still:
                camera.stills.append(still)
                rows = self._rows[run.rows_of(job.number, job.frame.stamp_ns)]
                camera.still_boxes.append(rows[:, 2:].astype(float))
            self.taken |= taken
        for _, report in source.reports or ():
            self._place(report.camera, report.stamp_ns, report.geometry)

    def _jobs(self, source: Source) -> Iterator[_Job]:
        wishes = defaultdict[tuple[int, int], list[Hashable]](list)
        for key, shot in self._shots.items():
            wishes[shot.camera, shot.stamp_ns].append(key)
        film_count = max(MAX_FILM_PICTURES // max(len(self.cameras), 1), 1)
        for frame in source.frames:
            number = self._place(frame.camera, frame.stamp_ns, frame.geometry)
            if number is None or not isinstance(frame, Frame):
                continue
            film = self._due(number, frame.stamp_ns, "film", film_count)
            film |= self._run.images <= MAX_FILM_PICTURES
            still = self._due(number, frame.stamp_ns, "still", _STILLS)
            shots = wishes.pop((number, frame.stamp_ns), [])
            if film or still or shots:
                yield _Job(number, frame, shots, film, still)

    def _place(self, name: str, stamp_ns: int, geometry: CameraGeometry) -> int | None:
        """Returns the camera's number, if it took part in the run."""
        self._advance()
        if (number := self._numbers.get(name)) is not None:
            camera, geometry = self.cameras[number], self._run.as_used(name, geometry)
            if not camera.stills:
                camera.geometry = geometry
            if geometry.calibrated and self._due(number, stamp_ns, "route", _ROUTE_POINTS):
                x, y = geometry.origin[:2].round(1).tolist()
                camera.route.append((self._run.time_ms(number, stamp_ns), x, y))
        return number

    def _due(self, number: int, stamp_ns: int, purpose: str, count: int) -> bool:
        """For the camera's first image in each of `count` equal parts of the run."""
        slot = self._run.time_ms(number, stamp_ns) * count // (self._run.duration_ms + 1)
        slot = min(max(slot, 0), count - 1)
        due = slot > self._slots.get((number, purpose), -1)
        if due:
            self._slots[number, purpose] = slot
        return due

    def _develop(
        self, job: _Job
    ) -> tuple[_Job, tuple[int, int] | None, str | None, bytes | None, dict[Hashable, str]]:
        try:
            picture = job.frame.picture()
        except CorruptImageError:
            return job, None, None, None, {}
        return (
            job,
            (picture.shape[1], picture.shape[0]),
            data_url(fitted(picture, FILM_SIDE_PX), 55) if job.film else None,
            jpeg(fitted(picture, _STILL_SIDE_PX), 90) if job.still else None,
            {key: url for key in job.shots if (url := self._shots[key].taken(picture))},
        )

    def _captioned(self, job: _Job, url: str) -> dict[str, Any]:
        rows = self._rows[self._run.rows_of(job.number, job.frame.stamp_ns)]
        t = int(rows[0, 0]) if len(rows) else self._run.time_ms(job.number, job.frame.stamp_ns)
        return {"t": t, "url": url, "boxes": rows[:, 1:].tolist()}
