"""The types of the topics that we read, and what their names say."""

import re
from fnmatch import fnmatchcase

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
FFMPEG_PACKET = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
COMPRESSED_VIDEO = "foxglove_msgs/msg/CompressedVideo"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
TRANSFORMS = "tf2_msgs/msg/TFMessage"
FIX = "sensor_msgs/msg/NavSatFix"
IMU = "sensor_msgs/msg/Imu"
BOXES = "vision_msgs/msg/Detection2DArray"
REPORTS = "reid_ros/msg/VehicleDetectionArray"
VEHICLES = "reid_ros/msg/MergedVehicleArray"

_TRANSPORT = re.compile(r"/(compressed|compressedDepth|ffmpeg|foxglove|h26[45]|theora|zstd)$")


def camera_name(topic: str) -> str:
    """The namespace of an image or CameraInfo topic."""
    return _without_transport(topic).rpartition("/")[0].strip("/") or "camera"


def is_rectified(topic: str) -> bool:
    return any(word.startswith("rect") for word in leaf_of(topic).split("_"))


def matches(topic: str, pattern: str) -> bool:
    """`pattern` is globs, joined by commas."""
    return any(fnmatchcase(topic, glob.strip()) for glob in pattern.split(","))


def leaf_of(topic: str) -> str:
    return _without_transport(topic).rpartition("/")[2]


def _without_transport(topic: str) -> str:
    return _TRANSPORT.sub("", topic)
