"""Image messages to BGR pictures."""

from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np

from reid_ros.arrays import Pixels
from reid_ros.cameras.message_fields import Message

# Bytes per pixel, and OpenCV's conversion. OpenCV names a Bayer pattern by its second row.
_ENCODINGS: dict[str, tuple[int, int | None]] = {
    "bgr8": (3, None),
    "8UC3": (3, None),
    "rgb8": (3, cv2.COLOR_RGB2BGR),
    "bgra8": (4, cv2.COLOR_BGRA2BGR),
    "rgba8": (4, cv2.COLOR_RGBA2BGR),
    "mono8": (1, cv2.COLOR_GRAY2BGR),
    "8UC1": (1, cv2.COLOR_GRAY2BGR),
    "mono16": (2, cv2.COLOR_GRAY2BGR),
    "yuv422": (2, cv2.COLOR_YUV2BGR_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2BGR_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2BGR_YUY2),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2BGR),
}


class CorruptImageError(Exception):
    """One image can't be read. The next one may be fine."""


def decode_image(message: Message) -> Pixels:
    """An Image or a CompressedImage, from rclpy or from a bag."""
    if hasattr(message, "encoding"):
        return _raw(message)
    return _compressed(message.data, f"its format says '{message.format}'")


def decode_file(path: Path) -> Pixels:
    return _compressed(path.read_bytes(), path.name)


def _compressed(content: bytes, detail: str) -> Pixels:
    data = np.frombuffer(content, np.uint8)
    # The calibration is of the sensor's rows and columns, whatever way up EXIF says they are.
    flags = cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION
    picture = cv2.imdecode(data, flags) if len(data) else None
    if picture is None:
        raise CorruptImageError(f"not a JPEG or PNG ({detail})")
    return np.asarray(picture, np.uint8)


def _raw(message: Message) -> Pixels:
    if message.encoding not in _ENCODINGS:
        raise CorruptImageError(
            f"the encoding '{message.encoding}' is not one of {', '.join(_ENCODINGS)}"
        )
    depth, conversion = _ENCODINGS[message.encoding]
    height, width, step = message.height, message.width, message.step
    if not 0 < height * width * depth <= height * step <= len(message.data):
        raise CorruptImageError(f"{len(message.data)} bytes don't hold {width}x{height} pixels")
    # Some builds of cv_bridge misread padded rows and refuse several encodings, but all of
    # them read whole rows of plain bytes correctly.
    rows = SimpleNamespace(
        height=height, width=step, step=step, encoding="8UC1", is_bigendian=0, data=message.data
    )
    pixels = _bridge().imgmsg_to_cv2(rows)[:, : width * depth].reshape(height, width, depth)
    if message.encoding == "mono16":
        pixels = pixels[..., 0 if message.is_bigendian else 1]
    try:
        return np.asarray(pixels if conversion is None else cv2.cvtColor(pixels, conversion))
    except cv2.error:
        raise CorruptImageError(f"{message.encoding} can't be {width}x{height} pixels") from None


@cache
def _bridge() -> Any:
    from cv_bridge import CvBridge

    return CvBridge()
