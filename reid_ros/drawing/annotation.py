"""A camera's picture with its boxes, each in its vehicle's colour and with its id."""

from collections.abc import Sequence

import cv2
import numpy as np

from reid_ros.colours import vehicle_colour
from reid_ros.core.arrays import Floats, Pixels
from reid_ros.core.boxes import corners
from reid_ros.drawing.captions import short_id, write_caption
from reid_ros.fusion.moment import Observations

_IGNORED_BGR = (160, 160, 160)


def annotated(
    picture: Pixels, seen: Observations, ignored: Sequence[Floats] = (), scale: float = 1.0
) -> Pixels:
    """A new picture, `scale` times the size. Boxes and `ignored` polygons are in the old one's."""
    size = np.maximum(np.round(np.multiply(picture.shape[1::-1], scale)), 1).astype(int)
    method = cv2.INTER_AREA if scale <= 0.5 else cv2.INTER_LINEAR
    drawn = np.asarray(cv2.resize(picture, size.tolist(), interpolation=method), np.uint8)
    weight, text_height = max(round(size[0] / 500), 2), max(round(size[0] / 80), 11)
    outlines = [np.round(polygon * scale).astype(np.int32) for polygon in ignored]
    cv2.polylines(drawn, outlines, True, _IGNORED_BGR, weight // 2, cv2.LINE_AA)
    edges = np.round(corners(seen.boxes) * scale).clip(0, np.tile(size, 2)).astype(int)
    # Near vehicles, which stand lower in the picture, cover far ones.
    for row in np.argsort(edges[:, 3]):
        left, top, right, bottom = edges[row].tolist()
        vehicle_id = int(seen.vehicle_ids[row])
        bgr = vehicle_colour(vehicle_id)[::-1]
        cv2.rectangle(drawn, (left, top), (right, bottom), bgr, weight)
        write_caption(drawn, short_id(vehicle_id), left - weight // 2, top, text_height, bgr)
    return drawn
