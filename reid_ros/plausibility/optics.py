"""What is impossible about a camera's intrinsics and extrinsics, whatever it sees."""

import math

import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.homography import camera_behind

_FIELD_OF_VIEW_DEG = (1.0, 165.0)
_FISHEYE_DEG = 400.0
# An analogue camera's half frame has pixels that are twice as wide as they are high.
_MOST_STRETCH, _USUAL_STRETCH = 2.5, 1.15
_UPWARDS_DEG, _DOWNWARDS_DEG, _MOST_ROLL_DEG = 25.0, -45.0, 60.0
# The rotation behind a homography has a condition number near 1, and more for a crop or a zoom.
_MOST_SKEW = 15.0
_HEIGHT_M = (0.1, 500.0)
"""From a bumper to a drone."""


def optical_fault(geometry: CameraGeometry) -> str | None:
    """Its height is left to `is_above_road`, since the road's own may yet be found."""
    if geometry.homography is not None:
        *_, to_map = camera_behind(geometry.homography, geometry.width, geometry.height)
        skewed = not (np.isfinite(to_map).all() and np.linalg.cond(to_map) < _MOST_SKEW)
        return "no camera would see the ground as its homography says" if skewed else None
    if not (geometry.lens and geometry.pose):
        return None
    if geometry.lens.k[2, :2].any():
        return "its camera matrix k doesn't end in 0, 0, 1"
    field_deg, fisheye = geometry.field_of_view_deg, geometry.lens.model == "equidistant"
    if not _FIELD_OF_VIEW_DEG[0] < field_deg < (_FISHEYE_DEG if fisheye else _FIELD_OF_VIEW_DEG[1]):
        return f"its lens would have a field of view of {field_deg:.3g} degrees"
    if _stretch(geometry) > _MOST_STRETCH:
        return f"one of its focal lengths is {_stretch(geometry):.3g} times the other"
    right_up, down_up, ahead_up = geometry.pose.rotation[2].tolist()
    pitch_deg = math.degrees(math.atan2(ahead_up, math.hypot(right_up, down_up)))
    if pitch_deg > _UPWARDS_DEG:
        return f"it would look {pitch_deg:.0f} degrees up into the sky"
    roll_deg = abs(math.degrees(math.atan2(right_up, -down_up)))
    if pitch_deg > _DOWNWARDS_DEG and roll_deg > _MOST_ROLL_DEG:
        return f"it would lie on its side or its back, rolled by {roll_deg:.0f} degrees"
    return None


def is_above_road(geometry: CameraGeometry) -> bool:
    return not geometry.calibrated or bool(_HEIGHT_M[0] < geometry.origin[2] < _HEIGHT_M[1])


def stretch_warning(geometry: CameraGeometry) -> str | None:
    """A calibration is stretched to its image, which is wrong if the image is a crop."""
    if geometry.pose and _stretch(geometry) > _USUAL_STRETCH:
        return (
            f"Its lens fits its {geometry.width}x{geometry.height} image only if that is "
            f"stretched {_stretch(geometry):.2f} times. Was it calibrated in another video mode?"
        )
    return None


def _stretch(geometry: CameraGeometry) -> float:
    ratio = float(geometry.lens.k[0, 0] / geometry.lens.k[1, 1]) if geometry.lens else 1.0
    return max(ratio, 1 / ratio)
