"""Unrolls a fisheye that looks down: detectors miss its vehicles, which lie at all angles."""

import cv2
import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Floats, Pixels
from reid_ros.core.boxes import centres, clipped, corners, from_corners
from reid_ros.core.report import Detections

# Two rows, each half of the circle and a margin on both sides.
_ROW_RAD = np.radians(200)
_BELOW_HORIZON_RAD = np.radians([4, 66])
_MIN_DOWNWARD = np.cos(np.radians(45))
_SAME_TILT = np.cos(np.radians(2))
# A vehicle's outline in its box: rounder than the box, squarer than an ellipse.
_TURNS = np.linspace(0, 2 * np.pi, 16, endpoint=False)
_CIRCLE = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])
_OUTLINE = np.sign(_CIRCLE) * np.abs(_CIRCLE) ** (2 / 3) / 2


def looks_down(geometry: CameraGeometry) -> bool:
    """Whether the camera is a fisheye that has the ground all round it in view."""
    lens, pose = geometry.lens, geometry.pose
    if not (lens and pose and lens.model == "equidistant"):
        return False
    wide = min(geometry.width, geometry.height) / 2 / lens.k[0, 0] > np.radians(60)
    return bool(wide and -pose.rotation[2, 2] > _MIN_DOWNWARD)


class Panorama:
    def __init__(self, geometry: CameraGeometry, width: int, height: int) -> None:
        self._geometry = geometry
        self._width, self._row_height = width, height / 2
        grid = np.stack(np.meshgrid(np.arange(0.5, width), np.arange(0.5, height)), axis=2)
        sources = self._sources(grid, grid[..., 1] // self._row_height).astype(np.float32)
        self._maps = cv2.convertMaps(sources[..., 0], sources[..., 1], cv2.CV_16SC2)

    def suits(self, geometry: CameraGeometry) -> bool:
        ours = self._geometry
        if not (ours.pose and ours.lens and geometry.pose and geometry.lens):
            return False
        same_tilt = ours.pose.rotation[2] @ geometry.pose.rotation[2] > _SAME_TILT
        return bool(same_tilt and np.array_equal(ours.lens.k, geometry.lens.k))

    def unrolled(self, picture: Pixels) -> Pixels:
        return np.asarray(
            cv2.remap(picture, self._maps[0], self._maps[1], cv2.INTER_LINEAR), np.uint8
        )

    def rolled_up(self, found: Detections) -> tuple[Detections, Floats]:
        """The detections in the fisheye's pixels, each once, and their boxes in the panorama."""
        middles = centres(found.boxes)
        found = found[np.abs(middles[:, 0] / self._width - 0.5) * _ROW_RAD <= np.pi / 2]
        rows = centres(found.boxes)[:, 1:] // self._row_height
        edges = corners(found.boxes)
        edges[:, 1::2] = edges[:, 1::2].clip(rows * self._row_height, (rows + 1) * self._row_height)
        upright = from_corners(edges)
        outlines = self._sources(centres(upright)[:, None] + upright[:, None, 2:] * _OUTLINE, rows)
        boxes = from_corners(np.hstack([outlines.min(axis=1), outlines.max(axis=1)]))
        boxes = clipped(boxes, self._geometry.width, self._geometry.height)
        inside = boxes[:, 2:].min(axis=1) >= 2
        return Detections(boxes, found.scores, found.labels)[inside], upright[inside]

    def _sources(self, points: Floats, rows: Floats) -> Floats:
        """(..., 2) the fisheye's pixel for each point of the panorama, in the given row."""
        bearings = rows * np.pi + (points[..., 0] / self._width - 0.5) * _ROW_RAD
        dips = np.interp(points[..., 1] / self._row_height - rows, (0, 1), _BELOW_HORIZON_RAD)
        rays = np.stack([np.sin(bearings), np.cos(bearings), -np.tan(dips)], axis=-1)
        return self._geometry.pixels(self._geometry.origin + rays)
