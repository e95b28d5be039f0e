"""Reads boxes from the user's own detector."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.pose import Pose
from reid_ros.cameras.site import Site
from reid_ros.core.arrays import Floats, Ints
from reid_ros.core.limits import MAX_BOXES_PER_IMAGE
from reid_ros.core.report import Detections
from reid_ros.errors import InputError, unknown_name
from reid_ros.labels import LABELS
from reid_ros.recordings.csv_table import CsvTable, read_csv

_BOX = ("x", "y", "w", "h")
_POSE = ("x", "y", "z", "qx", "qy", "qz", "qw")
# After this many empty images every track has ended, so a night's gap costs no more.
_MAX_EMPTY_IMAGES = 100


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
    boxes = table.numbers(*_BOX)
    for column, name in ((2, "w"), (3, "h")):
        table.refuse(name, boxes[:, column] <= 0, "must be above 0")
    return boxes


def read_box_frames(path: Path, site: Site, poses: Path | None = None) -> list[BoxFrame]:
    """The file's images in the order of the site's time, with the empty ones that it implies."""
    table = read_csv(path, ("stamp_ns", "camera", *_BOX, "score", "label"))
    if not len(table):
        raise InputError(f"{path} has no boxes.")
    stamps, cameras = table.integers("stamp_ns"), np.array(table.text("camera"))
    boxes, scores = boxes_of(table), table.numbers("score")[:, 0]
    table.refuse("score", (scores < 0) | (scores > 1), "must lie between 0 and 1")
    names = [name.lower() for name in table.text("label")]
    table.refuse("label", [n not in LABELS for n in names], f"must be one of {', '.join(LABELS)}")
    detections = Detections(boxes, scores, np.array([LABELS.index(name) for name in names]))

    images = []
    for camera in np.unique(cameras).tolist():
        if camera not in site.file.cameras:
            error = unknown_name("camera", camera, list(site.file.cameras))
            raise InputError(f"{path}: the cameras file lacks a camera: {error}")
        rows = np.flatnonzero(cameras == camera)
        # Sorting by every column makes the result the same for any order of rows.
        rows = rows[np.lexsort((*boxes[rows].T, -scores[rows], stamps[rows]))]
        seen, starts = np.unique(stamps[rows], return_index=True)
        groups = np.split(rows, starts[1:])
        if max(map(len, groups)) > MAX_BOXES_PER_IMAGE:
            raise InputError(
                f"{path}: {camera} has over {MAX_BOXES_PER_IMAGE} boxes at one stamp. "
                "Were the stamps rounded?"
            )
        images += [(stamp, camera, rows) for stamp, rows in zip(seen.tolist(), groups, strict=True)]
        images += [(stamp, camera, rows[:0]) for stamp in _empty_stamps(seen)]
    offsets = {name: round(entry.clock_offset_s * 1e9) for name, entry in site.file.cameras.items()}
    images.sort(key=lambda image: (image[0] + offsets[image[1]], image[1]))

    waiting = _read_poses(poses) if poses else []
    frames = []
    for stamp, camera, rows in images:
        while waiting and waiting[-1][2] <= stamp:
            site.add_pose(*waiting.pop())
        geometry = site.geometry(camera, stamp)
        frames.append(BoxFrame(camera, stamp, geometry, detections[rows], offsets[camera]))
    return frames


def _empty_stamps(stamps: Ints) -> list[int]:
    """An image without boxes leaves no row, only a gap in the camera's rhythm."""
    if len(stamps) < 2:
        return []
    gaps = np.diff(stamps)
    period = int(np.median(gaps))
    missing = np.minimum(np.round(gaps / period).astype(int) - 1, _MAX_EMPTY_IMAGES)
    return [
        int(stamps[row]) + period * (step + 1)
        for row in np.flatnonzero(missing > 0)
        for step in range(missing[row])
    ]


def _read_poses(path: Path) -> list[tuple[str, Pose, int]]:
    """Moving cameras' optical frames in the map, the newest first."""
    table = read_csv(path, ("stamp_ns", "camera", *_POSE))
    values = table.numbers(*_POSE)
    unit = np.isclose(np.linalg.norm(values[:, 3:], axis=1), 1, atol=0.01)
    table.refuse("qw", ~unit, "must complete a quaternion of length 1")
    poses = [Pose.from_quaternion(row[:3], row[3:]) for row in values.tolist()]
    rows = zip(table.text("camera"), poses, table.integers("stamp_ns").tolist(), strict=True)
    return sorted(rows, key=lambda row: -row[2])
