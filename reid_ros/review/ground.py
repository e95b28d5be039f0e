"""The bird's-eye view's background: the fixed cameras' pictures, laid on the ground."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from reid_ros.arrays import Floats, Pixels
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.review.shots import data_url

_SIDE_PX = 1100
_MIN_SIDE_M = 40.0
_MARGIN = 1.6
# The page's own colour behind the map, in BGR.
_BEYOND = np.array([36, 26, 20], np.float32)
# A view that grazes the ground smears it, so it fades out between these slopes.
_SLOPES = (0.06, 0.14)


def ground(positions: Floats, views: Sequence[tuple[CameraGeometry, Pixels]]) -> dict[str, Any]:
    """The area around (N, 2) `positions`, and a picture of a wider square if there are views."""
    low, high = np.percentile(positions, (2, 98), axis=0)
    centre, size = (low + high) / 2, np.maximum(1.15 * (high - low), _MIN_SIDE_M)
    side_m = _MARGIN * float(size.max())
    area = {"centre": centre.tolist(), "size": size.tolist(), "side": side_m}
    if not views:
        return area
    steps = ((np.arange(_SIDE_PX) + 0.5) / _SIDE_PX - 0.5) * side_m
    east, north = np.meshgrid(centre[0] + steps, centre[1] - steps)
    points = np.stack([east, north, np.zeros_like(east)], axis=-1)
    colours, total, shown = (np.zeros((_SIDE_PX, _SIDE_PX, n), np.float32) for n in (3, 1, 1))
    for geometry, picture in views:
        size_px = np.array(picture.shape[1::-1])
        pixels = np.nan_to_num(geometry.resized(*size_px).pixels(points), nan=-1).clip(-1, size_px)
        inward = np.minimum(pixels, size_px - 1 - pixels).min(axis=-1) / (0.03 * size_px.max())
        x, y, height = geometry.origin
        slopes = abs(height) / np.hypot(np.hypot(east - x, north - y), height)
        cover = (inward.clip(0, 1) * np.interp(slopes, _SLOPES, (0, 1)))[..., None]
        # The steepest view has the most pixels on that spot, and the fewest things in the way.
        weight = cover * slopes[..., None] ** 8
        colours += weight * cv2.remap(picture, *np.moveaxis(pixels, -1, 0).astype("f", "C"), 1)
        total += weight
        np.maximum(shown, cover, out=shown)
    rim = np.interp(abs(steps) / side_m, (0.42, 0.5), (1, 0))
    shown *= 0.8 * np.outer(rim, rim)[..., None]
    blended = shown * colours / np.maximum(total, 1e-30) + (1 - shown) * _BEYOND
    return area | {"url": data_url(blended.round().astype(np.uint8), 80)}
