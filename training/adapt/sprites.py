"""Vehicles cut out to be pasted elsewhere: the site's own, and simulated ones of every kind."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from reid_ros.arrays import Floats, Floats32
from reid_ros.boxes import corners, intersections
from reid_ros.labels import LABELS
from reid_ros.models.preprocessing import cut_out
from reid_ros.simulation.design import random_design
from training.adapt.backgrounds import Backgrounds
from training.adapt.labels import Labels
from training.adapt.teacher import Shot
from training.shipped.studio import photograph_on_black_and_white

_MARGIN = 0.12
_MIN_WIDTH_PX = 20
_MIN_FILLED = 0.5
_DRAWN_PX = 110
_CARS_KEPT = 0.45


@dataclass(frozen=True)
class Sprite:
    layers: Floats32
    """(H, W, 4) its colour times its opacity, and that opacity."""
    box: Floats
    label: int
    decoy: Floats32 | None = None
    """The same cut of the empty road, so that a seam alone doesn't mean a vehicle."""


def cut_sprites(
    shots: Sequence[Shot], labels: Sequence[Labels], backgrounds: Backgrounds
) -> list[Sprite]:
    """Of the vehicles that are whole and on their own, in front of a known background."""
    sprites = []
    for shot, known in zip(shots, labels, strict=True):
        boxes = known.boxes
        wide = np.hstack([boxes[:, :2] - _MARGIN * boxes[:, 2:], (1 + 2 * _MARGIN) * boxes[:, 2:]])
        edges = corners(wide)
        usable = (known.weights == 1) & (boxes[:, 2] >= _MIN_WIDTH_PX)
        usable &= (edges[:, :2] >= 0).all(1) & (edges[:, 2:] <= shot.picture.shape[1::-1]).all(1)
        usable &= (intersections(wide, known.vehicles) > 0).sum(axis=1) == 1
        for row in np.flatnonzero(usable):
            changed = backgrounds.changed(shot, wide[row])
            if changed is None or changed.sum() < _MIN_FILLED * boxes[row, 2:].prod() / 2:
                continue
            outline = np.zeros(changed.shape, np.float32)
            cv2.fillConvexPoly(outline, cv2.convexHull(cv2.findNonZero(changed)), 1)
            opacity = cv2.GaussianBlur(outline, (3, 3), 0, borderType=cv2.BORDER_CONSTANT)
            vehicle, road = (
                np.dstack([cut_out(picture, wide[[row]])[0] * opacity[..., None], opacity])
                for picture in (shot.picture, backgrounds.pictures[shot.frame.camera])
            )
            box = boxes[row] - (*edges[row, :2].round(), 0, 0)
            sprites.append(Sprite(vehicle, box, int(known.labels[row]), road))
    return sprites


def draw_sprites(count: int, rng: np.random.Generator) -> list[Sprite]:
    """With more buses, trucks and motorcycles than traffic has, since the footage may have none."""
    sprites: list[Sprite] = []
    while len(sprites) < count:
        design = random_design(rng)
        if design.label != "car" or rng.random() < _CARS_KEPT:
            black, white, box = photograph_on_black_and_white(design, _DRAWN_PX, rng)
            opacity = 1 - (white.astype(np.float32) - black).mean(axis=2) / 255
            sprites.append(Sprite(np.dstack([black, opacity]), box, LABELS.index(design.label)))
    return sprites
