"""The ground that a camera has in view."""

import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Floats

_REACH_M = 60.0
_STEPS = np.linspace(0, 1, 12, endpoint=False)[:, None]


def footprint(geometry: CameraGeometry) -> Floats:
    """(N, 2) a closed outline in the map, cut off at 60 m, since most views reach the horizon."""
    ends = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * (geometry.width, geometry.height)
    sides = ends[:-1, None] + _STEPS * np.diff(ends, axis=0)[:, None]
    border = np.vstack([*sides, ends[:1]])
    bearings = geometry.rays(border)[:, :2]
    bearings /= np.maximum(np.hypot(*bearings.T), 1e-12)[:, None]
    ranges = np.hypot(*(geometry.ground_points(border) - geometry.origin[:2]).T)
    outline: Floats = geometry.origin[:2] + bearings * np.fmin(ranges, _REACH_M)[:, None]
    return outline
