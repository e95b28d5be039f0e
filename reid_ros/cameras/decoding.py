"""Image messages to BGR pictures."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import BmpImagePlugin, JpegImagePlugin, PngImagePlugin

from reid_ros.cameras.bit_depth import BitDepth
from reid_ros.cameras.message_fields import Message
from reid_ros.core.arrays import Pixels
from reid_ros.core.limits import MAX_IMAGE_SIDE_PX

# Samples per pixel, and OpenCV's conversion. OpenCV names a Bayer pattern by its second row.
_ENCODINGS: dict[str, tuple[int, int | None]] = {
    "bgr8": (3, None),
    "8UC3": (3, None),
    "rgb8": (3, cv2.COLOR_RGB2BGR),
    "bgra8": (4, cv2.COLOR_BGRA2BGR),
    "rgba8": (4, cv2.COLOR_RGBA2BGR),
    "mono8": (1, cv2.COLOR_GRAY2BGR),
    "8UC1": (1, cv2.COLOR_GRAY2BGR),
    "yuv422": (2, cv2.COLOR_YUV2BGR_UYVY),
    "uyvy": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2BGR_YUY2),
    "yuyv": (2, cv2.COLOR_YUV2BGR_YUY2),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2BGR),
}
# The 8-bit encoding of each 16-bit one.
_NARROWED = {f"{name[:-1]}16": name for name in _ENCODINGS if name.endswith("8")}
# A plane of luma, then one of chroma pairs: the rows of both per row of pixels, and the conversion.
_SEMI_PLANAR: dict[str, tuple[float, int | None]] = {
    "nv12": (1.5, cv2.COLOR_YUV2BGR_NV12),
    "nv21": (1.5, cv2.COLOR_YUV2BGR_NV21),
    "nv24": (3, None),
}
# BT.601 in video range, which OpenCV has only for subsampled chroma.
_YUV_TO_BGR = np.array([[1.164, 2.017, 0], [1.164, -0.392, -0.813], [1.164, 0, 1.596]])
_YUV_BLACK = (16, 128, 128)
# compressed_image_transport's "original encoding; jpeg compressed what it was converted to".
_MOSAIC = re.compile(r"(bayer_[rgb]{4})(?:8|16)(?!.*compressed (?:bgr|rgb))")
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


@dataclass(frozen=True)
class DecodedImage:
    """Stands for an Image whose pixels depend on earlier messages of its topic."""

    header: Message
    picture: Callable[[], Pixels]
    encoding: str = "bgr8"


def decode_image(message: Message, depth: BitDepth | None = None) -> Pixels:
    """An Image, CompressedImage or DecodedImage. `depth` keeps a camera's 16-bit images steady."""
    if isinstance(message, DecodedImage):
        return message.picture()
    if hasattr(message, "encoding"):
        return _raw(message, depth or BitDepth())
    picture = decode_encoded(bytes(message.data), f"its format says '{message.format}'", depth)
    mosaic = _MOSAIC.match(message.format)
    # A driver may have demosaiced it and left the format as it was.
    if mosaic and np.array_equal(picture[..., 0], picture[..., 2]):
        return demosaiced(picture[..., 0], f"{mosaic[1]}8")
    return picture


def decode_file(path: Path, depth: BitDepth | None = None) -> Pixels:
    return decode_encoded(path.read_bytes(), path.name, depth)


def is_plain_compressed(message: Message) -> bool:
    """Whether its bytes alone give the right picture."""
    return not (
        hasattr(message, "encoding") or _MOSAIC.match(message.format) or has_16_bits(message)
    )


def has_16_bits(message: Message) -> bool:
    if hasattr(message, "encoding"):
        return message.encoding in _NARROWED
    return _is_16_bit_png(bytes(message.data[:25]))


def demosaiced(mosaic: Pixels, encoding: str) -> Pixels:
    if encoding not in _ENCODINGS:
        raise _unknown(encoding)
    return _converted(mosaic, encoding, _ENCODINGS[encoding][1])


def is_jpeg(content: bytes) -> bool:
    return content.startswith(b"\xff\xd8")


def encoded_size(content: bytes, detail: str = "its header is damaged") -> tuple[int, int]:
    """The width and height, from the header alone, so that a huge image costs nothing."""
    try:
        width, height = _HEADER_READERS[content[:2]](BytesIO(content)).size
    except (KeyError, OSError, SyntaxError, ValueError):
        raise CorruptImageError(f"not a JPEG or PNG ({detail})") from None
    check_size(width, height)
    return width, height


def decode_encoded(
    content: bytes, detail: str = "its data is damaged", depth: BitDepth | None = None
) -> Pixels:
    encoded_size(content, detail)
    if _is_16_bit_png(content):
        samples = _decoded(content, cv2.IMREAD_COLOR | cv2.IMREAD_ANYDEPTH, detail)
        return (depth or BitDepth()).to_8_bits(samples)
    return _decoded(content, cv2.IMREAD_COLOR, detail)


def decode_reduced(jpeg: bytes, needed: tuple[int, int]) -> tuple[Pixels, tuple[int, int]]:
    """The picture, halved as often as `needed` allows, and its full width and height."""
    width, height = encoded_size(jpeg)
    spare = min(width / needed[0], height / needed[1])
    flags = next((flag for by, flag in _REDUCTIONS.items() if by <= spare), cv2.IMREAD_COLOR)
    return _decoded(jpeg, flags, "its data is damaged"), (width, height)


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_IMAGE_SIDE_PX:
        raise CorruptImageError(
            f"{width}x{height} pixels is over the limit of {MAX_IMAGE_SIDE_PX} a side"
        )


def _is_16_bit_png(content: bytes) -> bool:
    return content.startswith(b"\x89PNG") and content[24:25] == b"\x10"


def _decoded(content: bytes, flags: int, detail: str) -> NDArray[Any]:
    # The calibration is of the sensor's rows and columns, whatever way up EXIF says they are.
    picture = cv2.imdecode(np.frombuffer(content, np.uint8), flags | cv2.IMREAD_IGNORE_ORIENTATION)
    if picture is None:
        raise CorruptImageError(f"not a JPEG or PNG ({detail})")
    return np.asarray(picture)


def _raw(message: Message, depth: BitDepth) -> Pixels:
    check_size(message.width, message.height)
    if message.encoding in _SEMI_PLANAR:
        return _semi_planar(message)
    encoding = _NARROWED.get(message.encoding, message.encoding)
    if encoding not in _ENCODINGS:
        raise _unknown(encoding)
    channels, conversion = _ENCODINGS[encoding]
    wide = has_16_bits(message)
    rows = _rows(message, message.height, message.step, message.width * channels * (1 + wide))
    pixels = rows.view(">u2" if message.is_bigendian else "<u2") if wide else rows
    pixels = pixels.reshape(message.height, message.width, channels)
    if wide:
        # Alpha may fill all 16 bits where the colours don't.
        pixels = depth.to_8_bits(pixels[..., :3])
    return _converted(pixels, message.encoding, conversion)


def _semi_planar(message: Message) -> Pixels:
    height, width = message.height, message.width
    share, conversion = _SEMI_PLANAR[message.encoding]
    count = int(height * share)
    # Some drivers count both planes in `step`.
    step = min(message.step, len(message.data) // max(count, 1))
    if conversion is not None:
        if height % 2 or width % 2:
            raise CorruptImageError(f"{message.encoding} can't be {width}x{height} pixels")
        return _converted(_rows(message, count, step, width), message.encoding, conversion)
    luma = _rows(message, count, step, width)[:height]
    chroma = _rows(message, count, step, step)[height:].reshape(height, step, 2)[:, :width]
    affine = np.c_[_YUV_TO_BGR, -_YUV_TO_BGR @ _YUV_BLACK]
    return np.asarray(cv2.transform(np.dstack([luma, chroma]), affine))


def _rows(message: Message, count: int, step: int, used: int) -> NDArray[Any]:
    """(count, used) bytes, of rows that are `step` apart."""
    if not 0 < count * used <= count * step <= len(message.data):
        raise CorruptImageError(
            f"{len(message.data)} bytes don't hold {message.width}x{message.height} pixels"
        )
    # Some builds of cv_bridge misread padded rows and refuse several encodings, but all of
    # them read whole rows of plain bytes correctly.
    rows = SimpleNamespace(
        height=count, width=step, step=step, encoding="8UC1", is_bigendian=0, data=message.data
    )
    return np.asarray(_bridge().imgmsg_to_cv2(rows)).reshape(count, step)[:, :used]


def _converted(pixels: Pixels, encoding: str, conversion: int | None) -> Pixels:
    try:
        return np.asarray(pixels if conversion is None else cv2.cvtColor(pixels, conversion))
    except cv2.error:
        height, width = pixels.shape[:2]
        raise CorruptImageError(f"{encoding} can't be {width}x{height} pixels") from None


def _unknown(encoding: str) -> CorruptImageError:
    known = ", ".join([*_ENCODINGS, *_NARROWED, *_SEMI_PLANAR])
    return CorruptImageError(f"the encoding '{encoding}' is not one of {known}")


@cache
def _bridge() -> Any:
    from cv_bridge import CvBridge

    return CvBridge()
