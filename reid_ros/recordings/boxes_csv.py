"""Reads boxes from the user's own detector, as a stream of images."""

import heapq
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise, repeat
from pathlib import Path

import numpy as np

from reid_ros.cameras.extrinsics import Extrinsics
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.site import Site
from reid_ros.core.arrays import Floats, Ints
from reid_ros.core.limits import MAX_BOXES_PER_IMAGE
from reid_ros.core.report import Detections
from reid_ros.errors import InputError
from reid_ros.perception.suppression import with_riders
from reid_ros.progress import progress_bar
from reid_ros.recordings.box_rows import BOX, COLUMNS, SKIPPED, BoxRowReader
from reid_ros.recordings.camera_clocks import CameraClocks
from reid_ros.recordings.csv_table import CsvTable, csv_parts
from reid_ros.recordings.empty_images import EmptyImages
from reid_ros.recordings.external_sort import ExternalSort, Rows
from reid_ros.recordings.poses_csv import PosesCsv

_NO_BOXES = Detections(np.zeros((0, 4)), np.zeros(0), np.zeros(0, np.int64))
_SORTED_AT_ONCE = 500_000


@dataclass(frozen=True)
class BoxFrame:
    camera: str
    stamp_ns: int
    geometry: CameraGeometry
    detections: Detections
    delay_ns: int = 0

    @property
    def arrival_ns(self) -> int:
        return self.stamp_ns + self.delay_ns


def boxes_of(table: CsvTable) -> Floats:
    """Of labels or results, in which every box has an area."""
    boxes = table.numbers(*BOX)
    for column, name in ((2, "w"), (3, "h")):
        table.refuse(name, boxes[:, column] <= 0, "must be above 0")
    return boxes


class BoxesCsv:
    """Checks and sorts the whole file first, so that no run ends at a bad row."""

    def __init__(
        self, path: Path, site: Site, poses: Path | None, warn: Callable[[str], None]
    ) -> None:
        self._path, self._site, self._clocks = path, site, CameraClocks(site.file)
        reader = BoxRowReader(self._clocks)
        with csv_parts(path, COLUMNS) as parts:
            self._rows = ExternalSort(map(reader.rows_of, parts))
        if len(self._rows) == reader.skipped:
            cause = f": {reader.skipping()}" if reader.skipped else "."
            raise InputError(f"{path} has no boxes{cause}")
        self._has_riders = reader.has_riders
        times_ns = self._image_times_ns()
        self._empty = {camera: EmptyImages(times) for camera, times in times_ns.items()}
        self.cameras = [self._clocks.names[camera] for camera in sorted(times_ns)]
        self.count = sum(map(len, times_ns.values())) + sum(map(len, self._empty.values()))
        """Of the images, with the empty ones."""
        self._poses = PosesCsv(poses, self._clocks, warn) if poses else ()
        if reader.skipped:
            warn(f"{path}: {reader.skipping()}")
        if reader.counts_from_one:
            warn(
                f"{path}: the class 3 is taken for a motorcycle, as in COCO's 80 classes, and is "
                "commoner than 2, a car. If your detector counts from 1, write the classes' names."
            )

    def frames(self) -> Iterator[BoxFrame]:
        """In the order of the site's time, with the empty images that the file implies."""
        names, offsets_ns = self._clocks.names, self._clocks.offsets_ns
        empty = [zip(times, repeat(n), repeat(_NO_BOXES)) for n, times in self._empty.items()]
        # An earlier reading has left its last poses there.
        self._site.extrinsics = Extrinsics(self._site.file)
        poses = iter(self._poses)
        waiting = next(poses, None)
        for time_ns, camera, boxes in heapq.merge(self._images(), *empty, key=lambda i: i[:2]):
            while waiting and waiting[0] <= time_ns:
                posed_ns, posed, pose = waiting
                self._site.add_pose(names[posed], pose, posed_ns - offsets_ns[posed])
                waiting = next(poses, None)
            stamp_ns = time_ns - offsets_ns[camera]
            geometry = self._site.geometry(names[camera], stamp_ns)
            yield BoxFrame(names[camera], stamp_ns, geometry, boxes, offsets_ns[camera])

    def _images(self) -> Iterator[tuple[int, int, Detections]]:
        """Those that have rows, each with its time and its camera's number."""
        for block in self._rows.blocks():
            # Sorting by every column makes the result the same for any order of rows.
            keys = block["label"], *block["box"].T, -block["score"], block["camera"]
            rows = block.take(np.lexsort((*keys, block["time_ns"])))
            found = Detections(rows["box"], rows["score"], rows["label"].astype(np.int64))
            kept, times_ns, cameras = found.labels != SKIPPED, rows["time_ns"], rows["camera"]
            for start, end in pairwise(_image_bounds(rows).tolist()):
                boxes = found[start + np.flatnonzero(kept[start:end])]
                boxes = with_riders(boxes) if self._has_riders else boxes
                yield int(times_ns[start]), int(cameras[start]), boxes

    def _image_times_ns(self) -> dict[int, Ints]:
        """By camera, of the images that have rows."""
        times_ns = defaultdict[int, "array[int]"](lambda: array("q"))
        total = len(self._rows)
        with progress_bar("Sorting its rows", total, shown=total > _SORTED_AT_ONCE) as advance:
            for block in self._rows.blocks():
                rows = block.take(np.lexsort((block["camera"], block["time_ns"])))
                bounds = _image_bounds(rows)
                firsts = rows.take(bounds[:-1])
                for camera in firsts["camera"][np.diff(bounds) > MAX_BOXES_PER_IMAGE][:1]:
                    raise InputError(
                        f"{self._path}: {self._clocks.names[camera]} has over "
                        f"{MAX_BOXES_PER_IMAGE} boxes at one stamp. Were the stamps rounded?"
                    )
                for camera in np.unique(firsts["camera"]).tolist():
                    times_ns[camera].extend(firsts["time_ns"][firsts["camera"] == camera].tolist())
                advance(len(block))
        return {camera: np.frombuffer(times, np.int64) for camera, times in times_ns.items()}


def _image_bounds(rows: Rows) -> Ints:
    """Where each image starts in sorted `rows`, and where the last one ends."""
    changes = (np.diff(rows["time_ns"]) != 0) | (np.diff(rows["camera"]) != 0)
    return np.flatnonzero(np.concatenate([[True], changes, [True]]))
