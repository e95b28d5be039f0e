"""Tells what kind of recording the user named, and opens it."""

import heapq
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from operator import itemgetter
from pathlib import Path

from reid_ros.cameras.frame import Frame
from reid_ros.cameras.routing import Routes
from reid_ros.cameras.site import Site
from reid_ros.core.limits import MAX_CAMERAS
from reid_ros.core.report import CameraReport
from reid_ros.errors import InputError
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.bag_files import files_in
from reid_ros.recordings.boxes_csv import BoxesCsv, BoxFrame
from reid_ros.recordings.excerpt import WHOLE, Cutter, Excerpt
from reid_ros.recordings.footage import Footage, is_footage
from reid_ros.troubles import Troubles

_LIVE = re.compile(r"(rtsps?|rtmp|https?|udp):/|/dev/video", re.IGNORECASE)


@dataclass(frozen=True)
class Source:
    site: Site
    frames: Iterable[Frame | BoxFrame]
    """In the order of their arrival."""
    count: int | None
    """Of the frames and the reports. It isn't known of an excerpt."""
    has_pictures: bool
    cameras: Collection[str]
    troubles: Troubles
    """What was lost or left out. It grows while the source is read."""
    reports: Iterable[tuple[int, CameraReport]] | None = None
    """With their arrival, of cameras whose perception has already run."""
    routes: Routes | None = None
    """Of a bag."""
    start_ns: int | None = None
    omits_empty: bool = False
    """Whether an image without boxes leaves no trace, so that silence may be an empty road."""
    read: Counter[str] = field(default_factory=Counter)
    """Each camera's images so far, with those that an excerpt leaves out."""

    def all_reports(
        self, perceive: Callable[[Iterable[Frame | BoxFrame]], Iterable[tuple[int, CameraReport]]]
    ) -> Iterator[tuple[int, CameraReport]]:
        """Those that `perceive` makes of its frames and those that were recorded, by arrival."""
        return iter(heapq.merge(perceive(self.frames), self.reports or (), key=itemgetter(0)))


def open_source(
    paths: list[Path],
    site: Site,
    poses: Path | None = None,
    excerpt: Excerpt = WHOLE,
    topics: str = "*",
    starts_ns: Mapping[str, int] | None = None,
) -> Source:
    kinds = {_kind(path) for path in paths}
    if len(kinds) > 1 or (kinds == {"boxes"} and len(paths) > 1):
        raise InputError("give either bags, or videos and picture folders, or one CSV of boxes.")
    [kind] = kinds
    for given, owner, complaint in (
        (poses, "boxes", "--poses goes with a CSV of boxes. A bag's poses come from its topics."),
        (starts_ns, "footage", "--start goes with videos. Others use clock_offset_s in --cameras."),
        (topics != "*", "bag", "--topics goes with bags."),
    ):
        if given and kind != owner:
            raise InputError(complaint)
    if kind == "bag":
        whole = _of_bag(Bag(*paths, topics=topics), site)
    elif kind == "footage":
        whole = _of_footage(paths, site, excerpt.rate_hz, starts_ns or {})
    else:
        whole = _of_csv(paths[0], site, poses)
    cutter = Cutter(excerpt, whole.start_ns)
    return replace(
        whole,
        frames=cutter.frames(whole.frames),
        reports=whole.reports and cutter.reports(whole.reports),
        count=whole.count if excerpt == WHOLE else None,
        read=cutter.read,
    )


def _kind(path: Path) -> str:
    if _LIVE.match(str(path)):
        # Without the address, which may hold a password.
        raise InputError(
            "a live stream is no recording. Give it as a camera's url in the cameras file, and "
            "use `reid launch`: docs/video.md shows how."
        )
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        return "boxes"
    return "footage" if not files_in(path) and is_footage(path) else "bag"


def _of_footage(
    paths: list[Path], site: Site, rate_hz: float | None, starts_ns: Mapping[str, int]
) -> Source:
    troubles = Troubles()
    footage = Footage(paths, rate_hz, starts_ns, troubles.warn)
    if len(footage.cameras) > MAX_CAMERAS:
        raise InputError(f"{len(footage.cameras)} cameras are over the limit of {MAX_CAMERAS}.")
    site.require_known(list(footage.cameras))
    site.expects_calibration = False
    return Source(site, footage.frames(site), footage.count, True, footage.cameras, troubles)


def _of_csv(path: Path, site: Site, poses: Path | None) -> Source:
    if not site.file.cameras:
        raise InputError(f"{path}: boxes need --cameras FILE, with each camera's size at least.")
    beside, troubles = path.with_name("poses.csv"), Troubles()
    boxes = BoxesCsv(path, site, poses or (beside if beside.exists() else None), troubles.warn)
    site.expects_calibration = False
    return Source(
        site, boxes.frames(), boxes.count, False, boxes.cameras, troubles, omits_empty=True
    )


def _of_bag(bag: Bag, site: Site) -> Source:
    bag.require_cameras()
    site.require_known(list(bag.cameras))
    routes = bag.routes
    bag.troubles.add(*routes.skipped)
    for camera in sorted(routes.boxes.keys() - routes.lenses.keys() - site.file.cameras.keys()):
        raise InputError(
            f"{routes.boxes[camera]}: boxes need the size of the camera '{camera}', "
            "from its CameraInfo or from --cameras FILE."
        )
    spans = {camera: bag.span_ns(topic) for camera, topic in bag.cameras.items()}
    first, last = min(spans, key=lambda c: spans[c][1]), max(spans, key=lambda c: spans[c][0])
    if (gap_s := (spans[last][0] - spans[first][1]) / 1e9) > 0:
        bag.troubles.warn(
            f"{last}'s recording starts {gap_s:.0f} s after {first}'s ends, so their vehicles are "
            "never merged. Were the machines' clocks synchronized?"
        )
    return Source(
        site,
        bag.inputs(site) if routes.perceived else (),
        sum(bag.counts[topic] for topic in bag.cameras.values()),
        bool(routes.pictures),
        bag.cameras,
        bag.troubles,
        _recalibrated(bag.reports(), site) if routes.reports else None,
        routes,
        bag.span_ns()[0],
    )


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
            geometry = geometry.uncalibrated()
        yield arrival_ns, replace(report, geometry=geometry)
