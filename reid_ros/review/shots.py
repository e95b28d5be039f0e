"""Cuts and packs the report's pictures."""

from base64 import b64encode
from dataclasses import dataclass

import cv2
import numpy as np

from reid_ros.core.arrays import Floats, Pixels


@dataclass(frozen=True)
class Shot:
    """A wish for the surroundings of one box."""

    camera: int
    stamp_ns: int
    box: Floats
    side_px: int
    context: bool = False
    """Whether it shows what is around the box too, with the box drawn in."""

    def taken(self, picture: Pixels) -> str | None:
        centre, size = self.box[:2] + self.box[2:] / 2, self.box[2:]
        half = (
            max(size[0], size[1] * 4 / 3, 50) * np.array([1.2, 0.9])
            if self.context
            else size * 0.56
        )
        low, high = (
            np.clip(end, 0, picture.shape[1::-1]).astype(int)
            for end in (centre - half, centre + half)
        )
        if (high <= low).any():
            return None
        cut = picture[low[1] : high[1], low[0] : high[0]]
        shown = fitted(cut, self.side_px, enlarge=self.context)
        if self.context:
            ends = (np.array([centre - size / 2, centre + size / 2]) - low) * len(shown) / len(cut)
            start, end = ends.round().astype(int).tolist()
            cv2.rectangle(shown, start, end, (60, 220, 255), 2)
        return data_url(shown, 70)


def fitted(picture: Pixels, side_px: int, enlarge: bool = False) -> Pixels:
    """With a longer side of `side_px`."""
    scale = side_px / max(picture.shape[:2])
    if scale >= 1 and not enlarge:
        return picture
    size = [max(round(side * scale), 1) for side in picture.shape[1::-1]]
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(picture, size, interpolation=method), np.uint8)


def jpeg(picture: Pixels, quality: int) -> bytes:
    options = cv2.IMWRITE_JPEG_QUALITY, quality, cv2.IMWRITE_JPEG_OPTIMIZE, 1
    return cv2.imencode(".jpg", picture, options)[1].tobytes()


def data_url(picture: Pixels, quality: int) -> str:
    return "data:image/jpeg;base64," + b64encode(jpeg(picture, quality)).decode()
