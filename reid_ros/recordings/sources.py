"""Tells what kind of recording the user named, and opens it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from reid_ros.cameras.frame import Frame
from reid_ros.cameras.site import Site
from reid_ros.errors import InputError
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.boxes_csv import BoxFrame, read_box_frames
from reid_ros.recordings.footage import Footage, is_footage


@dataclass(frozen=True)
class Source:
    frames: Iterable[Frame] | Iterable[BoxFrame]
    """In the order of their arrival."""
    count: int
    has_pictures: bool


def open_source(
    paths: list[Path], site: Site, poses: Path | None = None, rate_hz: float | None = None
) -> Source:
    kinds = {_kind(path) for path in paths}
    if len(kinds) > 1 or (kinds == {"boxes"} and len(paths) > 1):
        raise InputError("give either bags, or videos and picture folders, or one CSV of boxes.")
    if poses and kinds != {"boxes"}:
        raise InputError("--poses goes with a CSV of boxes. A bag's poses come from its topics.")
    if rate_hz and not (kinds == {"footage"} and any(path.is_dir() for path in paths)):
        raise InputError(
            "--rate goes with folders of pictures. Other sources have their own times."
        )
    if kinds == {"footage"}:
        footage = Footage(paths, rate_hz)
        site.require_known(list(footage.cameras))
        site.expects_calibration = False
        return Source(footage.frames(site), footage.count, has_pictures=True)
    if kinds == {"bag"}:
        bag = Bag(*paths)
        bag.require_images()
        site.require_known(list(bag.cameras))
        return Source(bag.frames(site), bag.image_count, has_pictures=True)
    if not site.file.cameras:
        raise InputError(
            f"{paths[0]}: boxes need --cameras FILE, with each camera's size at least."
        )
    beside = paths[0].with_name("poses.csv")
    frames = read_box_frames(paths[0], site, poses or (beside if beside.exists() else None))
    return Source(frames, len(frames), has_pictures=False)


def _kind(path: Path) -> str:
    if path.suffix.lower() in (".csv", ".tsv", ".txt"):
        return "boxes"
    return "footage" if not (path / "metadata.yaml").exists() and is_footage(path) else "bag"
