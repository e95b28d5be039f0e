"""Where a scene's labels are complete. Outside, an unlabelled vehicle is no error."""

import numpy as np

from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.lens import Lens
from reid_ros.core.arrays import Bools, Floats
from reid_ros.core.boxes import feet


def in_region(points: Floats, site: CamerasFile) -> Bools:
    if site.region is None:
        return np.ones(len(points), bool)
    distances = np.hypot(points[:, 0] - site.region.x, points[:, 1] - site.region.y)
    inside: Bools = distances <= site.region.radius
    return inside


def stand_in_region(boxes: Floats, camera: str, site: CamerasFile) -> Bools:
    """Known only for a fixed camera with a lens, which is taken as a pinhole."""
    entry = site.cameras[camera]
    if entry.lens is None or entry.pose is None:
        return np.ones(len(boxes), bool)
    geometry = CameraGeometry(
        entry.width, entry.height, Lens(entry.lens.k), entry.pose, None, site.ground_height
    )
    return in_region(geometry.ground_points(feet(boxes)), site)
