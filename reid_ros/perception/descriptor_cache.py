"""Describes each track's crop once, and again only when it has changed."""

from dataclasses import dataclass, field

import numpy as np

from reid_ros.core.arrays import Floats, Floats32, Ints
from reid_ros.core.boxes import ious
from reid_ros.core.report import NO_STAMP, Descriptors
from reid_ros.labels import UNKNOWN_VIEWPOINT
from reid_ros.matching.describer import Describer, faces_camera
from reid_ros.models.preprocessing import Picture, cut_out
from reid_ros.perception.views import View

_CHANGED_IOU = 0.7
# The first looks decide a merge, and later ones only confirm it.
# Each pace is how many first looks there are, the time between those, and that between later ones.
_PACE = 3, 150_000_000, 500_000_000
# With calibration, position decides nearly every merge.
_CALIBRATED_PACE = 2, 350_000_000, 1_500_000_000
# A vehicle that waits may have been half hidden when it was described.
_MAX_INTERVAL_NS = 3_000_000_000
_SHARPER_WINDSHIELD = 1.3
_TURN_NS = 2_000_000_000
# Of the vehicle's box.
_WIDEST_WINDSHIELD = 0.7


@dataclass
class _Entry:
    box: Floats = field(default_factory=lambda: np.zeros(4))
    stamp_ns: int = NO_STAMP
    coarse: Floats32 | None = None
    looks: int = 0
    viewpoint: int = UNKNOWN_VIEWPOINT
    viewpoint_ns: int = NO_STAMP
    searched_width: float = 0.0
    """Of the widest crop from this viewpoint that a windshield was looked for in."""
    fine_stamp_ns: int = NO_STAMP
    fine: Floats32 | None = None

    def is_due(self, stamp_ns: int, changed: bool, calibrated: bool) -> bool:
        first_looks, first_ns, later_ns = _CALIBRATED_PACE if calibrated else _PACE
        interval_ns = first_ns if self.looks < first_looks else later_ns
        waited_ns = abs(stamp_ns - self.stamp_ns)
        return not self.looks or waited_ns >= (interval_ns if changed else _MAX_INTERVAL_NS)


@dataclass(frozen=True)
class Crop:
    view: View
    picture: Picture
    box: Floats
    entry: _Entry

    @property
    def is_sharper(self) -> bool:
        return bool(self.box[2] > _SHARPER_WINDSHIELD * self.entry.searched_width)


class DescriptorCache:
    """One camera's."""

    def __init__(self) -> None:
        self._entries: dict[int, _Entry] = {}

    def keep(self, track_ids: Ints) -> None:
        self._entries = {id_: self._entries.get(id_) or _Entry() for id_ in track_ids.tolist()}

    def outdated(self, view: View, boxes: Floats, ids: Ints) -> list[Crop]:
        entries = [self._entries[id_] for id_ in ids.tolist()]
        moved = ious(boxes, np.reshape([e.box for e in entries], (-1, 4))).diagonal() < _CHANGED_IOU
        stamp_ns, calibrated = view.frame.stamp_ns, view.geometry.calibrated
        due = [
            row
            for row, entry in enumerate(entries)
            if entry.is_due(stamp_ns, moved[row], calibrated)
        ]
        return [
            Crop(view, picture, boxes[row], entries[row])
            for row, picture in zip(due, view.crops(boxes[due]), strict=True)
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
    for crop, vector in zip(crops, describer.coarse([c.picture for c in crops]), strict=True):
        entry = crop.entry
        entry.box, entry.stamp_ns, entry.coarse = crop.box, crop.view.frame.stamp_ns, vector
        entry.looks += 1
    wide = [
        crop
        for crop in crops
        if windshields
        and _WIDEST_WINDSHIELD * crop.box[2] >= describer.min_windshield_px
        and (crop.is_sharper or abs(crop.entry.stamp_ns - crop.entry.viewpoint_ns) >= _TURN_NS)
    ]
    if wide and (facing := _turned(wide, describer)):
        _describe_windshields(facing, describer)


def _turned(crops: list[Crop], describer: Describer) -> list[Crop]:
    """Notes their viewpoints. Returns those that may show a better windshield than before."""
    coarse = np.array([crop.entry.coarse for crop in crops])
    viewpoints = describer.viewpoints([crop.picture for crop in crops], coarse)
    facing = []
    for crop, viewpoint, faces in zip(
        crops, viewpoints.tolist(), faces_camera(viewpoints), strict=True
    ):
        entry = crop.entry
        if viewpoint != entry.viewpoint:
            entry.searched_width, entry.fine, entry.fine_stamp_ns = 0.0, None, NO_STAMP
        entry.viewpoint, entry.viewpoint_ns = viewpoint, entry.stamp_ns
        if crop.is_sharper:
            entry.searched_width = crop.box[2]
            facing += [crop] * int(faces)
    return facing


def _describe_windshields(crops: list[Crop], describer: Describer) -> None:
    """Only a windshield that was found is worth decoding its image in full for."""
    rows, boxes = describer.usable_windshields(
        [crop.picture for crop in crops],
        np.array([crop.entry.viewpoint for crop in crops]),
        np.array([crop.view.size[0] / crop.view.picture.shape[1] for crop in crops]),
    )
    shown = [crops[row] for row in rows.tolist()]
    windshields = [
        cut_out(cut_out(crop.view.sharp_picture, crop.box[None])[0], box[None])[0]
        for crop, box in zip(shown, boxes, strict=True)
    ]
    for crop, vector in zip(shown, describer.of_windshields(windshields), strict=True):
        crop.entry.fine, crop.entry.fine_stamp_ns = vector, crop.entry.stamp_ns


def _packed(model: str, rows: list[tuple[Floats32 | None, int]]) -> Descriptors:
    width = max((len(vector) for vector, _ in rows if vector is not None), default=0)
    vectors = np.zeros((len(rows), width), np.float32)
    for slot, (vector, _) in zip(vectors, rows, strict=True):
        if vector is not None:
            slot[:] = vector
    return Descriptors.of(model if width else "", vectors, np.array([s for _, s in rows], np.int64))
