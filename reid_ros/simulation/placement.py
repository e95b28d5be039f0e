"""Poses for what stands upright, and projection for what may lie partly behind a camera."""

import numpy as np

from reid_ros.cameras.lens import Lens
from reid_ros.cameras.pose import Pose
from reid_ros.core.arrays import Floats

NEAR_M = 0.2


def upright(x: float, y: float, heading: float) -> Pose:
    cos, sin = np.cos(heading), np.sin(heading)
    return Pose(np.array([x, y, 0.0]), np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]))


def looking(position: Floats, target: Floats) -> Pose:
    """The level optical frame at `position` that faces `target`."""
    ahead = (target - position) / np.linalg.norm(target - position)
    right = np.array([ahead[1], -ahead[0], 0]) / np.hypot(ahead[0], ahead[1])
    return Pose(position, np.column_stack([right, np.cross(ahead, right), ahead]))


def pinhole(width: int, height: int, focal_px: float) -> Lens:
    return Lens(
        np.array([[focal_px, 0, (width - 1) / 2], [0, focal_px, (height - 1) / 2], [0, 0, 1]])
    )


def projected(points: Floats, lens: Lens, camera: Pose) -> tuple[Floats, Floats]:
    """(..., 2) pixels and (...) depths. What lies behind is pushed out of the picture's side."""
    optical = (points.reshape(-1, 3) - camera.translation) @ camera.rotation
    depths = optical[:, 2].copy()
    optical[:, 2] = np.maximum(depths, NEAR_M)
    return lens.pixels(optical).reshape(*points.shape[:-1], 2), depths.reshape(points.shape[:-1])
