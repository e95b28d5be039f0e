"""One image on its way to perception."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from reid_ros.cameras.decoding import decode_image, is_plain_compressed
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.message_fields import Message, stamp_ns
from reid_ros.cameras.site import Site
from reid_ros.cameras.topics import camera_name, is_rectified
from reid_ros.core.arrays import Pixels


@dataclass(frozen=True)
class Frame:
    camera: str
    stamp_ns: int
    arrival_ns: int
    geometry: CameraGeometry
    picture: Callable[[], Pixels]
    """Decodes the image, so that one that is dropped costs nothing. May raise CorruptImageError."""
    encoded: Callable[[], bytes] | None = None
    """The bytes of a compressed image. A JPEG's can be decoded smaller, or on a GPU."""


def frame_of(topic: str, image: Message, arrival_ns: int, site: Site) -> Frame:
    """The frame of one of an ImageReader's images."""
    camera = camera_name(topic)
    stamp = stamp_ns(image.header.stamp) or arrival_ns
    geometry = site.geometry(camera, stamp, image.header.frame_id, is_rectified(topic))
    encoded = partial(bytes, image.data) if is_plain_compressed(image) else None
    return Frame(camera, stamp, arrival_ns, geometry, partial(decode_image, image), encoded)
