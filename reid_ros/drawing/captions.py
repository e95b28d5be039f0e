"""Short texts on pictures."""

import cv2

from reid_ros.core.arrays import Pixels

_FONT = cv2.FONT_HERSHEY_DUPLEX


def short_id(vehicle_id: int) -> str:
    """A node's ids have 16 digits, of which only the last differ."""
    return str(vehicle_id % 1000)


def write_caption(
    picture: Pixels, text: str, left: int, bottom: int, height: int, bgr: tuple[int, ...]
) -> None:
    """On a tag of that colour, which is moved into the picture if it would stick out."""
    margin, weight = max(height // 4, 2), max(round(height / 14), 1)
    scale = cv2.getFontScaleFromHeight(_FONT, height, weight)
    width = cv2.getTextSize(text, _FONT, scale, weight)[0][0] + 2 * margin
    left = max(min(left, picture.shape[1] - width), 0)
    bottom = max(min(bottom, picture.shape[0]), height + 2 * margin)
    cv2.rectangle(picture, (left, bottom - height - 2 * margin), (left + width, bottom), bgr, -1)
    light = 0.114 * bgr[0] + 0.587 * bgr[1] + 0.299 * bgr[2] > 125
    ink = (0, 0, 0) if light else (255, 255, 255)
    origin = left + margin, bottom - margin - 1
    cv2.putText(picture, text, origin, _FONT, scale, ink, weight, cv2.LINE_AA)
