"""A fixed camera's height, tilt and lens, roughly, from how large passing vehicles look."""

import numpy as np
from scipy.spatial.transform import Rotation

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.lens import centred_lens
from reid_ros.cameras.pose import Pose
from reid_ros.core.arrays import Floats
from reid_ros.core.boxes import areas, centres
from reid_ros.fusion.ground import Ground
from reid_ros.fusion.localization import locate, usual_shapes
from reid_ros.fusion.sightlines import sightlines

MIDDLE_HEIGHT_M = 0.75
"""Of the point of a car that its box's centre shows."""
# The root of the area of a car's box, in metres at the car.
_APPARENT_M = 2.9
_FOCAL_WIDTHS = (0.35, 0.5, 0.7, 1.0, 1.5, 2.2)
_USUAL_FOCAL_WIDTHS = 0.7
_UNUSUAL_LENS = 0.3
_HEADING_VARIANCE = 0.03


def self_calibrated(boxes: Floats, steps: Floats, width: int, height: int) -> CameraGeometry | None:
    """From whole boxes (N, 4) of moving vehicles, and the pixels (N, 2) that each has just moved.

    The map's origin is under the camera, which looks north. None if the boxes suit no camera.
    """
    # On a plane, apparent size is linear in the pixel, and reaches zero at the horizon.
    middles, sizes = centres(boxes), np.sqrt(areas(boxes))
    terms = (
        np.column_stack([middles - (width / 2, height / 2), np.ones(len(boxes))]) / sizes[:, None]
    )
    weights = np.ones(len(boxes))
    # Most cameras are about level, which settles what one lane of traffic leaves open.
    level = np.array([[0.1 * width / np.median(sizes) * len(boxes) ** 0.5, 0, 0]])
    for _ in range(4):
        plane = np.linalg.lstsq(
            np.vstack([terms * weights[:, None], level]), np.append(weights, 0), rcond=None
        )[0]
        weights = 1 / np.hypot(1, (terms @ plane - 1) / 0.15)
    if plane[1] <= 0:
        return None

    def camera(focal: float) -> CameraGeometry:
        down = plane * (1, 1, 1 / focal) / _APPARENT_M
        drop = 1 / np.linalg.norm(down)
        tilt, roll = np.arcsin(down[2] * drop), np.arctan2(down[0], down[1])
        rotation = Rotation.from_euler("XZ", [-np.pi / 2 - tilt, roll]).as_matrix()
        pose = Pose(np.array([0, 0, drop + MIDDLE_HEIGHT_M]), rotation)
        return CameraGeometry(width, height, centred_lens(focal, width, height), pose)

    def misfit(geometry: CameraGeometry) -> float:
        """A wrong focal length tilts the view wrongly, and then boxes have the wrong shape."""
        travel = geometry.ground_points(middles, MIDDLE_HEIGHT_M)
        travel -= geometry.ground_points(middles - steps, MIDDLE_HEIGHT_M)
        rows, whole = np.arange(len(boxes)), np.zeros(boxes.shape, bool)
        bounds, sides = np.array([0, len(boxes)]), np.ascontiguousarray(boxes)
        lines = sightlines([geometry], bounds, sides, whole, Ground(), overlapping=False)
        headings = np.nan_to_num(np.arctan2(travel[:, 1], travel[:, 0]))
        fixes = locate(lines, rows, usual_shapes(0 * rows, headings, _HEADING_VARIANCE), rows)
        assert geometry.lens is not None
        unusual = np.log(geometry.lens.k[0, 0] / (_USUAL_FOCAL_WIDTHS * width)) ** 2
        return float(np.log1p(fixes["misfit"]).mean() + _UNUSUAL_LENS * unusual)

    return min((camera(share * width) for share in _FOCAL_WIDTHS), key=misfit)
