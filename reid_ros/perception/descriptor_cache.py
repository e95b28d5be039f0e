"""Describes each track's crop once, and again only when it has changed."""

from dataclasses import dataclass, field

import numpy as np

from reid_ros.arrays import Floats, Floats32, Ints, Pixels
from reid_ros.boxes import ious
from reid_ros.labels import UNKNOWN_VIEWPOINT
from reid_ros.matching.describer import Describer
from reid_ros.models.preprocessing import cut_out
from reid_ros.report import NO_STAMP, Descriptors

_CHANGED_IOU = 0.7
_MIN_INTERVAL_NS = 150_000_000
# A vehicle that waits may have been half hidden when it was described.
_MAX_INTERVAL_NS = 3_000_000_000
_SHARPER_WINDSHIELD = 1.3


@dataclass
class _Entry:
    box: Floats = field(default_factory=lambda: np.zeros(4))
    stamp_ns: int = NO_STAMP
    coarse: Floats32 | None = None
    viewpoint: int = UNKNOWN_VIEWPOINT
    searched_width: float = 0.0
    """Of the widest crop from this viewpoint that a windshield was looked for in."""
    fine_stamp_ns: int = NO_STAMP
    fine: Floats32 | None = None


@dataclass(frozen=True)
class Crop:
    picture: Pixels
    box: Floats
    stamp_ns: int
    entry: _Entry


class DescriptorCache:
    """One camera's."""

    def __init__(self) -> None:
        self._entries: dict[int, _Entry] = {}

    def keep(self, track_ids: Ints) -> None:
        self._entries = {id_: self._entries.get(id_) or _Entry() for id_ in track_ids.tolist()}

    def outdated(self, picture: Pixels, boxes: Floats, ids: Ints, stamp_ns: int) -> list[Crop]:
        entries = [self._entries[id_] for id_ in ids.tolist()]
        moved = ious(boxes, np.reshape([e.box for e in entries], (-1, 4))).diagonal() < _CHANGED_IOU
        return [
            Crop(crop, box, stamp_ns, entry)
            for crop, box, entry, changed in zip(
                cut_out(picture, boxes), boxes, entries, moved, strict=True
            )
            if stamp_ns - entry.stamp_ns >= (_MIN_INTERVAL_NS if changed else _MAX_INTERVAL_NS)
            or entry.coarse is None
        ]

    def read(self, ids: Ints, hashes: tuple[str, str]) -> tuple[Ints, Descriptors, Descriptors]:
        """The tracks' viewpoints, and their coarse and fine descriptors."""
        entries = [self._entries[id_] for id_ in ids.tolist()]
        return (
            np.array([entry.viewpoint for entry in entries], np.int64),
            _packed(hashes[0], [(entry.coarse, entry.stamp_ns) for entry in entries]),
            _packed(hashes[1], [(entry.fine, entry.fine_stamp_ns) for entry in entries]),
        )


def describe(crops: list[Crop], describer: Describer, windshields: bool) -> None:
    """Fills the crops' cache entries, in one batch for all cameras."""
    if not crops:
        return
    pictures = [crop.picture for crop in crops]
    coarse = describer.coarse(pictures)
    viewpoints = describer.viewpoints(pictures, coarse)
    sharper = []
    for crop, vector, viewpoint in zip(crops, coarse, viewpoints.tolist(), strict=True):
        entry = crop.entry
        if viewpoint != entry.viewpoint:
            entry.searched_width, entry.fine, entry.fine_stamp_ns = 0.0, None, NO_STAMP
        entry.box, entry.stamp_ns = crop.box, crop.stamp_ns
        entry.coarse, entry.viewpoint = vector, viewpoint
        if windshields and crop.box[2] > _SHARPER_WINDSHIELD * entry.searched_width:
            entry.searched_width = crop.box[2]
            sharper.append(crop)
    if sharper:
        facing = np.array([crop.entry.viewpoint for crop in sharper])
        rows, vectors = describer.fine([crop.picture for crop in sharper], facing)
        for row, vector in zip(rows, vectors, strict=True):
            sharper[row].entry.fine, sharper[row].entry.fine_stamp_ns = (
                vector,
                sharper[row].stamp_ns,
            )


def _packed(model: str, rows: list[tuple[Floats32 | None, int]]) -> Descriptors:
    width = max((len(vector) for vector, _ in rows if vector is not None), default=0)
    vectors = np.zeros((len(rows), width), np.float32)
    for slot, (vector, _) in zip(vectors, rows, strict=True):
        if vector is not None:
            slot[:] = vector
    return Descriptors.of(model if width else "", vectors, np.array([s for _, s in rows], np.int64))
