"""Decides which topics are which camera's pictures, boxes, intrinsics and pose."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from reid_ros.cameras import topics as t
from reid_ros.cameras.topics import camera_name, leaf_of, matches
from reid_ros.core.limits import MAX_CAMERAS
from reid_ros.troubles import Level, Trouble

# The best first: DDS drops far fewer compressed pictures than raw ones, and video needs a package.
_PICTURES = (t.COMPRESSED_IMAGE, t.IMAGE, t.FFMPEG_PACKET, t.COMPRESSED_VIDEO)
_THEORA = "theora_image_transport/msg/Packet"
# The names under which image_proc and drivers offer one picture in several forms.
_SAME_PICTURE = re.compile(r"image(_(raw|rect|color|mono))*")
_DEPTH = {"depth", "disparity"}
_DRAWN = {
    *("annotated", "annotation", "dbg", "debug", "overlay", "vis", "viz", "visualization"),
    *("segmentation", "segmented", "seg", "semantic", "panoptic", "instance", "mask", "labels"),
    *("heatmap", "flow", "bev", "reflec", "reflectivity", "nearir"),
}
# A real camera may be called so too, but then it has a CameraInfo.
_SUSPECT = {
    *("lidar", "ouster", "velodyne", "radar", "yolo", "detector", "detection", "detections"),
    *("tracker", "result", "results", "signal", "intensity", "range"),
}


@dataclass
class Routes:
    """Each mapping is by camera, unless it says otherwise."""

    pictures: dict[str, str] = field(default_factory=dict)
    boxes: dict[str, str] = field(default_factory=dict)
    reports: dict[str, str] = field(default_factory=dict)
    """Of the cameras that have no pictures."""
    lenses: dict[str, str] = field(default_factory=dict)
    transforms: list[str] = field(default_factory=list)
    navigation: dict[str, str] = field(default_factory=dict)
    """For each NavSatFix and Imu topic, its vehicle's namespace. A lone vehicle's is empty."""
    skipped: list[Trouble] = field(default_factory=list)

    @property
    def perceived(self) -> dict[str, str]:
        """The topics that perception takes."""
        return dict(sorted((self.pictures | self.boxes).items()))

    @property
    def cameras(self) -> dict[str, str]:
        """Each one's topic, of whatever kind."""
        return self.perceived | self.reports


def route(
    types: Mapping[str, str],
    pattern: str = "*",
    detect: bool = True,
    reports: Mapping[str, str] | None = None,
    streams: Collection[str] = (),
    installed: Callable[[str], bool] = lambda kind: True,
) -> Routes:
    """From {topic: type}. A camera is taken by the first that it has of a stream, pictures
    (with `detect`), `reports` (by camera) and boxes.
    """
    routes = Routes(transforms=_of_kind(types, t.TRANSFORMS))
    lenses = {_camera_of_info(topic, types): topic for topic in _of_kind(types, t.CAMERA_INFO)}
    wanted = {topic: kind for topic, kind in sorted(types.items()) if matches(topic, pattern)}
    pictures = _pictures(wanted, pattern, lenses, routes.skipped) if detect else {}
    taken = {*streams}
    for chosen, offered in (
        (routes.pictures, pictures),
        (routes.reports, {c: topic for c, topic in (reports or {}).items() if topic in wanted}),
        (routes.boxes, _boxes(types, wanted, lenses)),
    ):
        for camera, topic in sorted(offered.items()):
            if camera in taken:
                continue
            if not installed(types[topic]):
                package = types[topic].partition("/")[0]
                routes.skipped.append(Trouble(f"{topic} needs the ROS package {package}."))
            else:
                chosen[camera] = topic
                taken.add(camera)
    if len(taken) > MAX_CAMERAS:
        text = f"{len(taken)} cameras are over the limit of {MAX_CAMERAS}. Choose some by topics."
        routes.skipped.append(Trouble(text, level=Level.ERROR))
    routes.lenses = {camera: topic for camera, topic in lenses.items() if camera in taken}
    routes.navigation = _navigation(types, taken, routes.skipped)
    return routes


def _of_kind(types: Mapping[str, str], *kinds: str) -> list[str]:
    return sorted(topic for topic, kind in types.items() if kind in kinds)


def _camera_of_info(topic: str, types: Mapping[str, str]) -> str:
    """Some drivers put it below the image's topic, as in /north/image_raw/camera_info."""
    above = topic.rpartition("/")[0]
    # Only the compressed form of /north/picture may have been recorded.
    packed = f"{above}/compressed" in types and all(
        camera_name(raw) != above[1:] for raw in _of_kind(types, t.IMAGE)
    )
    if packed or types.get(above) in _PICTURES or _SAME_PICTURE.fullmatch(leaf_of(above)):
        return camera_name(above)
    return camera_name(topic)


def _pictures(
    wanted: Mapping[str, str], pattern: str, lenses: Collection[str], skipped: list[Trouble]
) -> dict[str, str]:
    named = {glob.strip() for glob in pattern.split(",")}
    # Some drivers put /north/color/compressed beside /north/color/image, and not below it.
    raw = {f"/{camera_name(topic)}/compressed" for topic in _of_kind(wanted, t.IMAGE)}
    found = []
    for topic in _of_kind(wanted, *_PICTURES):
        # By its last two names, since /depth_camera/color/image_raw is a picture.
        near = {*f"{camera_name(topic).rpartition('/')[2]}_{leaf_of(topic)}".lower().split("_")}
        # Beside a real picture, /north/result_image shares that one's CameraInfo.
        words = _DRAWN | (set() if camera_name(topic) in lenses else _SUSPECT)
        words |= _SUSPECT & {*leaf_of(topic).split("_")}
        ours = leaf_of(topic) == "annotated"
        if near & _DEPTH or topic.endswith(("/compressedDepth", "/zstd")) or ours:
            continue
        if topic in raw - {"/camera/compressed"}:
            continue
        if (word := min(near & words, default="")) and topic not in named:
            text = (
                f"{topic} is skipped, since '{word}' says that it is no camera's own picture. "
                "If it is one, name it in full among the topics."
            )
            skipped.append(Trouble(text, level=Level.NOTE))
        else:
            found.append(topic)

    def merit(topic: str) -> tuple[bool, int, bool, str]:
        leaf = leaf_of(topic)
        return "mono" not in leaf, -_PICTURES.index(wanted[topic]), "color" in leaf, topic

    cameras = {camera_name(topic): topic for topic in sorted(found, key=merit)}
    for topic in found:
        used = cameras[camera_name(topic)]
        if len({_SAME_PICTURE.sub("", leaf_of(name)) for name in (topic, used)}) > 1:
            skipped.append(
                Trouble(
                    f"{topic} is not used, because {used} is already the camera "
                    f"'{camera_name(topic)}'. If it is another camera, give it a namespace of "
                    "its own."
                )
            )
    skipped += [
        Trouble(
            f"{topic} is Theora video, which must be decoded first: ros2 run image_transport "
            f"republish --ros-args -p in_transport:=theora -p out_transport:=raw "
            f"-r in/theora:={topic} -r out:=/{camera_name(topic)}/image_raw"
        )
        for topic in _of_kind(wanted, _THEORA)
        if camera_name(topic) not in cameras
    ]
    return cameras


def _boxes(
    types: Mapping[str, str], wanted: Mapping[str, str], lenses: Collection[str]
) -> dict[str, str]:
    """Those that we publish are left out.

    A detector may add a namespace of its own, as in /north/yolo/detections, so the camera is the
    nearest one above that has a CameraInfo.
    """
    outputs = [topic for topic in _of_kind(types, t.REPORTS, t.VEHICLES) if topic.count("/") > 1]
    ours = tuple(topic.rpartition("/")[0] + "/" for topic in outputs)
    known = {*lenses, *map(camera_name, _of_kind(types, *_PICTURES))}
    cameras = {}
    for topic in _of_kind(wanted, t.BOXES):
        if not topic.startswith(ours):
            above = [name for name in known if topic.startswith(f"/{name}/")]
            nearest = max(above, key=lambda name: (name in lenses, len(name)), default=None)
            cameras[nearest or camera_name(topic)] = topic
    if len(cameras) == len(lenses) == 1:
        return dict(zip(lenses, cameras.values(), strict=True))
    return cameras


def _navigation(
    types: Mapping[str, str], cameras: Collection[str], skipped: list[Trouble]
) -> dict[str, str]:
    """A first name is a vehicle's if it has a fix and a camera. Others are the drivers' own."""

    def first(topic: str) -> str:
        return topic.strip("/").partition("/")[0]

    fixes = _of_kind(types, t.FIX)
    vehicles = {*map(first, fixes)} & {*map(first, cameras)}
    lone = [topic for topic in fixes if first(topic) not in vehicles]
    if unclear := len({*map(first, lone)}) > 1 and any(first(c) not in vehicles for c in cameras):
        text = (
            f"Of {', '.join(lone)}, only the first can place a camera. Put each vehicle's fix, "
            "Imu and cameras in a namespace of its own."
        )
        skipped.append(Trouble(text, level=Level.NOTE))
    other = min(vehicles) if len(vehicles) == 1 and not lone else ""
    return {
        topic: first(topic) if first(topic) in vehicles else other
        for topic in _of_kind(types, t.FIX, t.IMU)
        if not (unclear and topic in lone[1:])
    }
