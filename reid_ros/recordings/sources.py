"""Tells what kind of recording the user named, and opens it."""

import logging
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from reid_ros.cameras.frame import Frame
from reid_ros.cameras.site import Site
from reid_ros.cameras.topics import CAMERA_INFO, camera_name
from reid_ros.core.limits import MAX_CAMERAS
from reid_ros.core.report import CameraReport
from reid_ros.errors import InputError
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.bag_files import files_in
from reid_ros.recordings.boxes_csv import BoxesCsv, BoxFrame
from reid_ros.recordings.footage import Footage, is_footage

_LIVE = re.compile(r"(rtsps?|rtmp|https?|udp):/|/dev/video")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Source:
    frames: Iterable[Frame] | Iterable[BoxFrame]
    """In the order of their arrival."""
    count: int
    """Of the frames and the reports."""
    has_pictures: bool
    cameras: Collection[str]
    warnings: list[str] = field(default_factory=list)
    """What was lost or left out. It grows while the source is read."""
    reports: Iterable[tuple[int, CameraReport]] | None = None
    """With their arrival, of cameras whose perception has already run."""


def open_source(
    paths: list[Path],
    site: Site,
    poses: Path | None = None,
    rate_hz: float | None = None,
    topics: str = "*",
    starts_ns: Mapping[str, int] | None = None,
) -> Source:
    kinds = {_kind(path) for path in paths}
    if len(kinds) > 1 or (kinds == {"boxes"} and len(paths) > 1):
        raise InputError("give either bags, or videos and picture folders, or one CSV of boxes.")
    [kind] = kinds
    for given, owner, complaint in (
        (poses, "boxes", "--poses goes with a CSV of boxes. A bag's poses come from its topics."),
        (rate_hz, "footage", "--rate goes with folders of pictures."),
        (starts_ns, "footage", "--start goes with videos. Others use clock_offset_s in --cameras."),
        (topics != "*", "bag", "--topics goes with bags."),
    ):
        if given and kind != owner:
            raise InputError(complaint)
    if kind == "bag":
        return _of_bag(Bag(*paths, topics=topics), site)
    if kind == "footage":
        footage = Footage(paths, rate_hz, starts_ns or {})
        _check_cameras(footage.cameras, site)
        site.expects_calibration = False
        return Source(footage.frames(site), footage.count, True, footage.cameras, footage.warnings)
    if not site.file.cameras:
        raise InputError(
            f"{paths[0]}: boxes need --cameras FILE, with each camera's size at least."
        )
    beside = paths[0].with_name("poses.csv")
    warnings: list[str] = []
    boxes = BoxesCsv(
        paths[0], site, poses or (beside if beside.exists() else None), warnings.append
    )
    for warning in warnings:
        _log.warning("%s", warning)
    return Source(boxes.frames(), boxes.count, False, boxes.cameras, warnings)


def _kind(path: Path) -> str:
    if _LIVE.match(str(path)):
        # Without the address, which may hold a password.
        raise InputError(
            "a live stream is no recording. Publish it with a ROS driver and use `reid launch`: "
            "docs/files.md shows how."
        )
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        return "boxes"
    return "footage" if not files_in(path) and is_footage(path) else "bag"


def _of_bag(bag: Bag, site: Site) -> Source:
    used = bag.cameras | bag.box_topics | bag.report_topics
    if not used:
        bag.require_images()
    _check_cameras(used, site)
    lenses = {camera_name(topic) for topic, kind in bag.types.items() if kind == CAMERA_INFO}
    for camera in sorted(bag.box_topics.keys() - lenses - site.file.cameras.keys()):
        raise InputError(
            f"{bag.box_topics[camera]}: boxes need the size of the camera '{camera}', "
            "from its CameraInfo or from --cameras FILE."
        )
    spans = {camera: bag.span_ns(topic) for camera, topic in used.items()}
    first, last = min(spans, key=lambda c: spans[c][1]), max(spans, key=lambda c: spans[c][0])
    if (gap_s := (spans[last][0] - spans[first][1]) / 1e9) > 0:
        bag.warnings.append(
            f"{last}'s recording starts {gap_s:.0f} s after {first}'s ends, so their vehicles are "
            "never merged. Were the machines' clocks synchronized?"
        )
        _log.warning("%s", bag.warnings[-1])
    return Source(
        bag.frames(site) if bag.cameras else bag.box_frames(site) if bag.box_topics else (),
        sum(bag.counts[topic] for topic in used.values()),
        bool(bag.cameras),
        used,
        bag.warnings,
        _recalibrated(bag.reports(), site) if bag.report_topics else None,
    )


def _check_cameras(cameras: Collection[str], site: Site) -> None:
    if len(cameras) > MAX_CAMERAS:
        raise InputError(f"{len(cameras)} cameras are over the limit of {MAX_CAMERAS}.")
    site.require_known(list(cameras))


def _recalibrated(
    reports: Iterable[tuple[int, CameraReport]], site: Site
) -> Iterator[tuple[int, CameraReport]]:
    """A report carries its own geometry, but the cameras file and --uncalibrated come first."""
    for arrival_ns, report in reports:
        geometry = report.geometry
        if entry := site.file.cameras.get(report.camera):
            if entry.homography or (entry.k and entry.translation):
                given = site.geometry(report.camera, report.stamp_ns)
                geometry = given.resized(geometry.width, geometry.height)
            geometry = replace(geometry, clock_offset_s=entry.clock_offset_s)
        if site.uncalibrated:
            geometry = replace(geometry, lens=None, pose=None, homography=None)
        yield arrival_ns, replace(report, geometry=geometry)
