"""Which topics are cameras, and what those cameras are called."""

import re
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
TRANSFORMS = "tf2_msgs/msg/TFMessage"
FIX = "sensor_msgs/msg/NavSatFix"
IMU = "sensor_msgs/msg/Imu"
BOXES = "vision_msgs/msg/Detection2DArray"
REPORTS = "reid_ros/msg/VehicleDetectionArray"
VEHICLES = "reid_ros/msg/MergedVehicleArray"

# The types of video streams, and the image_transport plugin that decodes each.
_VIDEO_TRANSPORTS = {
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": "ffmpeg",
    "foxglove_msgs/msg/CompressedVideo": "foxglove",
    "theora_image_transport/msg/Packet": "theora",
}
_TRANSPORT = re.compile(r"/(compressed|compressedDepth|ffmpeg|foxglove|h26[45]|theora|zstd)$")
_VIDEO_FORMAT = re.compile(r"h\.?26[45]|hevc|\bavc", re.IGNORECASE)
# The names under which image_proc and drivers offer one picture in several forms.
_SAME_PICTURE = re.compile(r"image(_(raw|rect|color|mono))*")


def camera_name(topic: str) -> str:
    """The namespace of an image or CameraInfo topic."""
    return _without_transport(topic).rpartition("/")[0].strip("/") or "camera"


def is_rectified(topic: str) -> bool:
    return any(word.startswith("rect") for word in _leaf(topic).split("_"))


def is_video_format(format_: str) -> bool:
    """Whether a CompressedImage with this `format` is a piece of a video, and not a picture."""
    return bool(_VIDEO_FORMAT.search(format_))


def matches(topic: str, pattern: str) -> bool:
    """`pattern` is globs, joined by commas."""
    return any(fnmatchcase(topic, glob.strip()) for glob in pattern.split(","))


def image_topics(
    types: Mapping[str, str], pattern: str = "*", videos: Collection[str] = ()
) -> dict[str, str]:
    """One topic for each camera, from {topic: type}.

    `videos` are the CompressedImage topics whose format has turned out to be a video's.
    """
    candidates = _pictures(types, pattern, videos)
    # The last one wins: colour before mono, and compressed, which DDS drops far less, before raw.
    candidates.sort(key=lambda topic: ("mono" not in _leaf(topic), types[topic] != IMAGE, topic))
    return dict(sorted({camera_name(topic): topic for topic in candidates}.items()))


def unused_topics(
    types: Mapping[str, str], pattern: str = "*", videos: Collection[str] = ()
) -> dict[str, str]:
    """For each topic that shows a view which `image_topics` lacks: why, and the way out."""
    cameras, reasons = image_topics(types, pattern, videos), {}
    for topic, kind in sorted(types.items()):
        is_video = kind in _VIDEO_TRANSPORTS or topic in videos
        if is_video and matches(topic, pattern) and camera_name(topic) not in cameras:
            reasons[topic] = _how_to_decode(topic, kind)
    for topic in _pictures(types, pattern, videos):
        used = cameras[camera_name(topic)]
        if len({_SAME_PICTURE.sub("", _leaf(name)) for name in (topic, used)}) > 1:
            reasons[topic] = (
                f"{topic} is not used, because {used} is already the camera "
                f"'{camera_name(topic)}'. If it is another camera, give it a namespace of its own."
            )
    return reasons


def box_topics(types: Mapping[str, str], pattern: str = "*") -> dict[str, str]:
    """One Detection2DArray topic for each camera. Those that we publish are left out.

    A detector may add a namespace of its own, as in /north/yolo/detections, so the camera is the
    nearest one above that has a CameraInfo.
    """
    lenses = {camera_name(topic) for topic, kind in types.items() if kind == CAMERA_INFO}
    ours = tuple(
        topic.rpartition("/")[0] + "/"
        for topic, kind in types.items()
        if kind in (REPORTS, VEHICLES) and topic.count("/") > 1
    )
    cameras = {}
    for topic, kind in sorted(types.items()):
        if kind == BOXES and matches(topic, pattern) and not topic.startswith(ours):
            above = [name for name in lenses if topic.startswith(f"/{name}/")]
            cameras[max(above, key=len, default=camera_name(topic))] = topic
    if len(cameras) == len(lenses) == 1:
        return dict(zip(lenses, cameras.values(), strict=True))
    return dict(sorted(cameras.items()))


def _pictures(types: Mapping[str, str], pattern: str, videos: Collection[str]) -> list[str]:
    found = [
        topic
        for topic, kind in types.items()
        if kind in (IMAGE, COMPRESSED_IMAGE)
        and matches(topic, pattern)
        and topic not in videos
        and not topic.endswith(("/compressedDepth", "/zstd"))
        and not _is_depth(topic)
        and _leaf(topic) != "annotated"
    ]
    # Some drivers put /north/color/compressed beside /north/color/image, and not below it.
    cameras = {camera_name(topic) for topic in found if types[topic] == IMAGE} - {"camera"}
    return [topic for topic in found if topic.strip("/").removesuffix("/compressed") not in cameras]


def _is_depth(topic: str) -> bool:
    """By its last two names, since /depth_camera/color/image_raw is a picture."""
    words = "_".join(_without_transport(topic).lower().split("/")[-2:]).split("_")
    return "depth" in words or "disparity" in words


def _how_to_decode(topic: str, kind: str) -> str:
    cause, decoded = f"{topic} is a video stream (H.264 or the like)", f"/{camera_name(topic)}"
    if transport := _VIDEO_TRANSPORTS.get(kind):
        return (
            f"{cause}, which must be decoded first: ros2 run image_transport republish --ros-args "
            f"-p in_transport:={transport} -p out_transport:=raw "
            f"-r in/{transport}:={topic} -r out:={decoded}/image_raw"
        )
    return (
        f"{cause}, which must be decoded first. Set its driver to JPEG, or run the driver's own "
        f"decoder (such as isaac_ros_h264_decoder) and let it publish {decoded}/image_raw."
    )


def _leaf(topic: str) -> str:
    return _without_transport(topic).rpartition("/")[2]


def _without_transport(topic: str) -> str:
    return _TRANSPORT.sub("", topic)
