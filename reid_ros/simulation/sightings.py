"""Which vehicles one image shows, where, and how well."""

from dataclasses import dataclass

import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Bools, Floats, Ints
from reid_ros.core.boxes import areas, centres, clipped, from_corners, intersections
from reid_ros.simulation.placement import NEAR_M, projected
from reid_ros.simulation.traffic import Snapshot

_MIN_HEIGHT = 20 / 720
_MIN_VISIBLE, _MIN_INSIDE = 0.6, 0.7
_PROBES = np.stack(np.meshgrid(*[np.linspace(-0.36, 0.36, 4)] * 2), axis=-1).reshape(-1, 2)


@dataclass(frozen=True)
class Sightings:
    """From the farthest vehicle to the nearest."""

    rows: Ints
    """Into the snapshot."""
    boxes: Floats
    """Of whole vehicles, hidden parts included, cut at the picture's edge."""
    visible: Floats
    """The share of each box that no nearer vehicle hides."""
    clear: Bools
    """Whether a detector can be expected to find it: large, and mostly in sight."""


def sight(snapshot: Snapshot, camera: CameraGeometry, carrier: int | None) -> Sightings:
    """`carrier` is the identity of the camera's own car, which it doesn't see."""
    assert camera.lens is not None
    assert camera.pose is not None
    outlines = np.array([design.outline for design in snapshot.designs]).reshape(-1, 20, 3)
    centre = snapshot.places[:, :1] + 1j * snapshot.places[:, 1:2]
    heading = np.exp(1j * snapshot.places[:, 2:])
    ground = centre + (outlines[..., 0] + 1j * outlines[..., 1]) * heading
    points = np.stack([ground.real, ground.imag, outlines[..., 2]], axis=-1)
    pixels, depths = projected(points, camera.lens, camera.pose)
    whole = from_corners(np.hstack([pixels.min(1), pixels.max(1)]))
    boxes = clipped(whole, camera.width, camera.height)
    shown = (boxes[:, 2:].min(1) >= 2) & (depths.max(1) > 5 * NEAR_M)
    rows = np.flatnonzero(shown & (snapshot.identities != carrier))

    # By the nearest point of the footprint, since a bus's centre can be far behind its side.
    eye = ((complex(*camera.pose.translation[:2]) - centre) / heading)[rows, 0]
    outside = np.abs(np.column_stack([eye.real, eye.imag])) - outlines[rows, :, :2].max(1)
    rows = rows[np.argsort(-np.hypot(*np.maximum(outside, 0).T))]

    boxes, whole = boxes[rows], whole[rows]
    visible = _visible_shares(boxes, whole)
    clear = (visible >= _MIN_VISIBLE) & (areas(boxes) >= _MIN_INSIDE * areas(whole))
    return Sightings(rows, boxes, visible, clear & (boxes[:, 3] >= _MIN_HEIGHT * camera.height))


def _visible_shares(boxes: Floats, whole: Floats) -> Floats:
    """Each vehicle hides an oval that nearly fills its box."""
    probes = centres(boxes)[:, None] + _PROBES * boxes[:, None, 2:]
    behind, nearer = np.nonzero(np.triu(intersections(boxes, boxes) > 0, 1))
    offsets = (probes[behind] - centres(whole)[nearer, None]) / (0.53 * whole[nearer, None, 2:])
    pairs, inside = np.nonzero(offsets[..., 0] ** 2 + offsets[..., 1] ** 2 < 1)
    visible = np.ones(probes.shape[:2])
    visible[behind[pairs], inside] = 0
    return np.asarray(visible.mean(1))
