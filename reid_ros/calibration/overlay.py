"""Lays cameras' pictures onto the ground."""

import cv2
import numpy as np

from reid_ros.calibration.map_scale import MapScale
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Floats, Pixels

# The projection is smooth, so it is worked out for every few pixels only.
_STRIDE = 4
# In the camera's heights. Further out, one pixel smears over metres.
_REACH = 12.0


def overlay(
    views: list[tuple[CameraGeometry, Pixels]],
    scale: MapScale,
    window: Floats,
    size: tuple[int, int],
) -> Pixels:
    """A BGRA picture of the map's pixels between the (2, 2) corners of `window`.

    Each spot shows the nearest camera that sees it.
    """
    shares = [
        (np.arange(count) + 0.5) / count for count in np.maximum(np.array(size) // _STRIDE, 1)
    ]
    places = scale.places(window[0] + np.stack(np.meshgrid(*shares), -1) * (window[1] - window[0]))
    ground = np.pad(places, ((0, 0), (0, 0), (0, 1)))
    result = np.zeros((size[1], size[0], 4), np.uint8)
    nearest = np.full(result.shape[:2], _REACH, np.float32)
    for geometry, picture in views:
        reach = np.linalg.norm(places - geometry.origin[:2], axis=-1) / geometry.origin[2]
        pixels = cv2.resize(geometry.pixels(ground).astype(np.float32), size)
        reach = cv2.resize(reach.astype(np.float32), size)
        u, v = pixels[..., 0], pixels[..., 1]
        seen = (u >= 0) & (u <= geometry.width - 1) & (v >= 0) & (v <= geometry.height - 1)
        seen &= reach < nearest
        warped = cv2.remap(cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA), u, v, cv2.INTER_LINEAR)
        cv2.copyTo(warped, seen.view(np.uint8), result)
        np.copyto(nearest, reach, where=seen)
    return result
