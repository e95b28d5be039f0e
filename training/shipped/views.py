"""Pictures of vehicles in memory, simulated or real, with all that is known of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from reid_ros.core.arrays import Bools, Floats, Floats32, Ints, Pixels
from reid_ros.labels import VIEWPOINTS
from reid_ros.models.preprocessing import cut_out
from training.data.records import Record, codes

# Up to this far from the vehicle's axis, a view shows its front or its back.
_FACING_RAD = np.radians(55)
_LARGEST_PX = 160


@dataclass(frozen=True)
class Views:
    pictures: list[Pixels]
    boxes: Floats
    """(N, 4) the vehicle in each picture."""
    identities: Ints
    cameras: Ints
    times_s: Floats
    bearings: Floats
    """(N,) where the camera stands, in radians anticlockwise from the vehicle's nose, or NaN."""
    windshields: Floats
    """(N, 4) the box of the glass that faces the camera, or NaN."""

    def __len__(self) -> int:
        return len(self.pictures)

    def where(self, kept: Bools) -> "Views":
        pictures, *columns = vars(self).values()
        return Views([pictures[row] for row in np.flatnonzero(kept)], *(c[kept] for c in columns))

    def crops(self) -> list[Pixels]:
        return [cut_out(p, box[None])[0] for p, box in zip(self.pictures, self.boxes, strict=True)]

    def records(self) -> list[Record]:
        columns = zip(self.crops(), self.identities, self.cameras, self.times_s, strict=True)
        return [
            Record(str(row), crop, str(identity), str(camera), round(time_s * 1e9))
            for row, (crop, identity, camera, time_s) in enumerate(columns)
        ]

    def track_means(self, descriptors: Floats32, seconds: Floats | float) -> Floats32:
        """For each view, the mean over its camera's last `seconds` of its vehicle."""
        means, spans = np.empty_like(descriptors), np.broadcast_to(seconds, len(self))
        for rows in self.groups():
            ages = self.times_s[rows, None] - self.times_s[rows]
            members = (ages >= 0) & (ages <= spans[rows, None])
            members &= self.cameras[rows, None] == self.cameras[rows]
            means[rows] = members @ descriptors[rows] / members.sum(1, keepdims=True)
        return means

    def groups(self) -> list[Ints]:
        """The rows of each identity."""
        order = self.identities.argsort(kind="stable")
        return np.split(order, np.flatnonzero(np.diff(self.identities[order])) + 1)


def views_of(records: Sequence[Record], bearings: Floats | float = np.nan) -> Views:
    """A record without an identity counts as its own."""
    pictures = [record.picture() for record in records]
    stamps = np.array([record.stamp_ns or 0 for record in records])
    return Views(
        pictures,
        _whole(pictures),
        codes(record.identity or record.name for record in records),
        codes(record.camera for record in records),
        (stamps - stamps.min()) / 1e9,
        np.full(len(records), bearings),
        np.array([(*record.windshields, (np.nan,) * 4)[0] for record in records]),
    )


def shrunk(views: Views) -> Views:
    """With no picture so large that sampling it for a network would alias."""
    scales = np.array([min(_LARGEST_PX / max(picture.shape), 1) for picture in views.pictures])
    pictures = [
        cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA).astype(np.uint8)
        for picture, scale in zip(views.pictures, scales, strict=True)
    ]
    boxes, windshields = views.boxes * scales[:, None], views.windshields * scales[:, None]
    return replace(views, pictures=pictures, boxes=boxes, windshields=windshields)


def viewpoints_at(bearings: Floats) -> Ints:
    """Indices into VIEWPOINTS."""
    front, back, side = (VIEWPOINTS.index(name) for name in ("front", "back", "side"))
    ahead = np.cos(bearings)
    return np.where(np.abs(ahead) < np.cos(_FACING_RAD), side, np.where(ahead > 0, front, back))


def _whole(pictures: Sequence[Pixels]) -> Floats:
    return np.array([(0, 0, *picture.shape[1::-1]) for picture in pictures], float)
