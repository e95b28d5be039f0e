"""Reads the aerial image or plan."""

import hashlib
import io
import warnings
from dataclasses import dataclass
from pathlib import Path

from PIL import Image, ImageOps, UnidentifiedImageError

from reid_ros.errors import InputError

_MAX_SIDE = 10_000


@dataclass(frozen=True)
class MapImage:
    name: str
    hash: str
    size: tuple[int, int]
    jpeg: bytes


def read_map(path: Path) -> MapImage:
    too_large = InputError(f"{path} is over {_MAX_SIDE} pixels a side. Crop it to the site.")
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=("JPEG", "PNG", "TIFF", "WEBP", "BMP")) as stored,
        ):
            if max(stored.size) > _MAX_SIDE:
                raise too_large
            image = ImageOps.exif_transpose(stored)
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise InputError(f"{path} is not a JPEG, PNG, TIFF, WebP or BMP picture.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}.") from None
    if image.mode == "I;16":
        image = image.point(lambda value: value / 256)
    # A plan is often black lines on nothing.
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    jpeg = io.BytesIO()
    image.convert("RGB").save(jpeg, "JPEG", quality=93, subsampling=0)
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    return MapImage(path.name, digest, image.size, jpeg.getvalue())
