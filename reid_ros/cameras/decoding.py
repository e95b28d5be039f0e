"""Image messages to BGR pictures."""

from functools import cache
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from PIL import BmpImagePlugin, JpegImagePlugin, PngImagePlugin

from reid_ros.cameras.message_fields import Message
from reid_ros.core.arrays import Pixels
from reid_ros.core.limits import MAX_IMAGE_SIDE_PX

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
_REDUCTIONS = {
    8: cv2.IMREAD_REDUCED_COLOR_8,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    2: cv2.IMREAD_REDUCED_COLOR_2,
}
_HEADER_READERS: dict[bytes, Any] = {
    b"\xff\xd8": JpegImagePlugin.JpegImageFile,
    b"\x89P": PngImagePlugin.PngImageFile,
    b"BM": BmpImagePlugin.BmpImageFile,
}


class CorruptImageError(Exception):
    """One image can't be read. The next one may be fine."""


def decode_image(message: Message) -> Pixels:
    """An Image or a CompressedImage, from rclpy or from a bag."""
    if hasattr(message, "encoding"):
        return _raw(message)
    return decode_encoded(bytes(message.data), f"its format says '{message.format}'")


def decode_file(path: Path) -> Pixels:
    return decode_encoded(path.read_bytes(), path.name)


def is_jpeg(content: bytes) -> bool:
    return content.startswith(b"\xff\xd8")


def encoded_size(content: bytes, detail: str = "its header is damaged") -> tuple[int, int]:
    """The width and height, from the header alone, so that a huge image costs nothing."""
    try:
        width, height = _HEADER_READERS[content[:2]](BytesIO(content)).size
    except (KeyError, OSError, SyntaxError, ValueError):
        raise CorruptImageError(f"not a JPEG or PNG ({detail})") from None
    _check_size(width, height)
    return width, height


def decode_encoded(content: bytes, detail: str = "its data is damaged") -> Pixels:
    encoded_size(content, detail)
    return _decoded(content, cv2.IMREAD_COLOR, detail)


def decode_reduced(jpeg: bytes, needed: tuple[int, int]) -> tuple[Pixels, tuple[int, int]]:
    """The picture, halved as often as `needed` allows, and its full width and height."""
    width, height = encoded_size(jpeg)
    spare = min(width / needed[0], height / needed[1])
    flags = next((flag for by, flag in _REDUCTIONS.items() if by <= spare), cv2.IMREAD_COLOR)
    return _decoded(jpeg, flags, "its data is damaged"), (width, height)


def _decoded(content: bytes, flags: int, detail: str) -> Pixels:
    # The calibration is of the sensor's rows and columns, whatever way up EXIF says they are.
    picture = cv2.imdecode(np.frombuffer(content, np.uint8), flags | cv2.IMREAD_IGNORE_ORIENTATION)
    if picture is None:
        raise CorruptImageError(f"not a JPEG or PNG ({detail})")
    return np.asarray(picture, np.uint8)


def _check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_IMAGE_SIDE_PX:
        raise CorruptImageError(
            f"{width}x{height} pixels is over the limit of {MAX_IMAGE_SIDE_PX} a side"
        )


def _raw(message: Message) -> Pixels:
    if message.encoding not in _ENCODINGS:
        raise CorruptImageError(
            f"the encoding '{message.encoding}' is not one of {', '.join(_ENCODINGS)}"
        )
    depth, conversion = _ENCODINGS[message.encoding]
    height, width, step = message.height, message.width, message.step
    _check_size(width, height)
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
