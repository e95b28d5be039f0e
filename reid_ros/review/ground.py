"""The bird's-eye view's background: the fixed cameras' pictures, laid on the ground."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Bools, Floats, Pixels
from reid_ros.review.shots import data_url

_SIDE_PX = 1000
_MAX_VIEWS = 12
_MIN_SIDE_M = 40.0
_MARGIN = 1.6
# The page's own colour behind the map, in BGR.
_BEYOND = np.array([36, 26, 20], np.float32)
# A view that grazes the ground smears it, so it fades out between these slopes.
_SLOPES = (0.07, 0.18)

View = tuple[CameraGeometry, Pixels, Bools]
"""A picture, and which of its pixels show the road."""


def ground(positions: Floats, views: Sequence[View]) -> dict[str, Any]:
    """The area around (N, 2) `positions`, and a picture of a wider square if there are views."""
    low, high = np.percentile(positions, (3, 97), axis=0)
    centre, size = (low + high) / 2, np.maximum(1.15 * (high - low), _MIN_SIDE_M)
    side_m = _MARGIN * float(size.max())
    area = {"centre": centre.tolist(), "size": size.tolist(), "side": side_m}
    if not views:
        return area
    steps = ((np.arange(_SIDE_PX) + 0.5) / _SIDE_PX - 0.5) * side_m
    east, north = np.meshgrid(centre[0] + steps, centre[1] - steps)
    points = np.stack([east, north, np.zeros_like(east)], axis=-1)
    laid = [_laid(view, points) for view in views[:_MAX_VIEWS]]
    colours, covers, slopes = (np.array(part, np.float32) for part in zip(*laid, strict=True))
    # A lamp or a mast lies elsewhere in each view, so the view that differs most counts least.
    mean = (covers * colours).sum(axis=0) / np.maximum(covers.sum(axis=0), 1e-6)
    gaps = [cv2.blur(gap, (9, 9)) for gap in abs(colours - mean).mean(axis=-1)]
    # The steepest view has the most pixels on a spot.
    weights = covers * slopes**3 / (1 + np.array(gaps)[..., None] / 8) ** 5
    blend = (weights * colours).sum(axis=0) / np.maximum(weights.sum(axis=0), 1e-30)
    rim = np.interp(abs(steps) / side_m, (0.42, 0.5), (1, 0))
    shown = 0.85 * covers.max(axis=0) * np.outer(rim, rim)[..., None]
    return area | {"url": data_url((shown * blend + (1 - shown) * _BEYOND).astype(np.uint8), 80)}


def _laid(view: View, points: Floats) -> tuple[Any, Floats, Floats]:
    """For each point: the view's colour, how well it covers it, and how steeply it sees it."""
    geometry, picture, clear = view
    size = np.array(picture.shape[1::-1])
    pixels = np.nan_to_num(geometry.resized(*size).pixels(points), nan=-1).clip(-1, size)
    across, down = np.moveaxis(pixels, -1, 0).astype(np.float32, "C")
    colour, road = (
        cv2.remap(layer, across, down, cv2.INTER_LINEAR)
        for layer in (picture, cv2.blur(clear.astype(np.float32), (15, 15)))
    )
    inward = np.minimum(pixels, size - 1 - pixels).min(axis=-1) / (0.06 * size.max())
    slopes = abs(geometry.origin[2]) / np.linalg.norm(points - geometry.origin, axis=-1)
    cover = inward.clip(0, 1) * np.interp(slopes, _SLOPES, (0, 1)) * road.clip(0, 1) ** 4
    return colour, cover[..., None], slopes[..., None]
