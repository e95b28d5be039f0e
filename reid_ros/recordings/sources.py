"""Tells what kind of recording the user named, and opens it."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from reid_ros.cameras.frame import Frame
from reid_ros.cameras.site import Site
from reid_ros.errors import InputError
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.boxes_csv import BoxFrame, read_box_frames


@dataclass(frozen=True)
class Source:
    frames: Iterable[Frame] | Iterable[BoxFrame]
    """In the order of their arrival."""
    count: int
    has_pictures: bool


def open_source(paths: list[Path], site: Site, poses: Path | None = None) -> Source:
    if not any(path.suffix.lower() in (".csv", ".tsv", ".txt") for path in paths):
        if poses:
            raise InputError("--poses goes with a CSV of boxes. A bag's poses come from its tf.")
        bag = Bag(*paths)
        bag.require_images()
        site.require_known(list(bag.cameras))
        return Source(bag.frames(site), bag.image_count, has_pictures=True)
    if len(paths) > 1:
        raise InputError("a CSV of boxes holds all its cameras, so it must be the only source.")
    if not site.file.cameras:
        raise InputError(
            f"{paths[0]}: boxes have no pictures to match by, so they need --cameras FILE."
        )
    beside = paths[0].with_name("poses.csv")
    frames = read_box_frames(paths[0], site, poses or (beside if beside.exists() else None))
    return Source(frames, len(frames), has_pictures=False)
