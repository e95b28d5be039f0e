"""Which topics are cameras, and what those cameras are called."""

from collections.abc import Mapping
from fnmatch import fnmatchcase

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
TRANSFORMS = "tf2_msgs/msg/TFMessage"
FIX = "sensor_msgs/msg/NavSatFix"
IMU = "sensor_msgs/msg/Imu"


def camera_name(topic: str) -> str:
    """The namespace of an image or CameraInfo topic."""
    return _without_transport(topic).rpartition("/")[0].strip("/") or "camera"


def is_rectified(topic: str) -> bool:
    return "rect" in _without_transport(topic).rpartition("/")[2]


def image_topics(types: Mapping[str, str], pattern: str = "*") -> dict[str, str]:
    """One topic for each camera, from {topic: type}. `pattern` is globs, joined by commas."""
    candidates = [
        topic
        for topic, kind in types.items()
        if kind in (IMAGE, COMPRESSED_IMAGE)
        and any(fnmatchcase(topic, glob.strip()) for glob in pattern.split(","))
        and "depth" not in topic.lower()
        and not topic.endswith("/annotated/compressed")
    ]
    # The last one wins: colour before mono, and compressed, which DDS drops far less, before raw.
    candidates.sort(key=lambda topic: ("mono" not in topic, types[topic] != IMAGE, topic))
    return dict(sorted({camera_name(topic): topic for topic in candidates}.items()))


def _without_transport(topic: str) -> str:
    return topic.removesuffix("/compressed")
