"""Simulated vehicles, rendered alone and pasted into real pictures."""

from dataclasses import dataclass

import cv2
import numpy as np

from reid_ros.arrays import Floats, Pixels
from reid_ros.boxes import areas, intersections
from reid_ros.labels import LABELS
from reid_ros.simulation.design import random_design
from training.detector.labels import Labels
from training.detector.mosaic import shown_in
from training.progress import with_bar
from training.shipped.studio import photograph_on_black_and_white

_RENDERED_PX = 128
_CARS_KEPT = 0.55
# Real pictures from high above are the rarest.
_ELEVATIONS_DEG = 8, 75
_PASTED_PX = 18, 190
_MAX_OVERLAP = 0.35


@dataclass(frozen=True)
class Sprite:
    layers: Pixels
    """(H, W, 4) its colour times its opacity, and that opacity."""
    box: Floats
    label: int


def render_sprites(count: int, rng: np.random.Generator) -> list[Sprite]:
    """With more buses, trucks and motorcycles than traffic has."""
    sprites = []
    for _ in with_bar(range(count), "rendering vehicles", count):
        while (design := random_design(rng)).label == "car" and rng.random() > _CARS_KEPT:
            pass
        elevation = np.radians(rng.uniform(*_ELEVATIONS_DEG))
        black, white, box = photograph_on_black_and_white(design, _RENDERED_PX, elevation, rng)
        opacity = 255 - cv2.subtract(white, black).mean(axis=2).astype(np.uint8)
        sprites.append(Sprite(np.dstack([black, opacity]), box, LABELS.index(design.label)))
    return sprites


def paste(picture: Pixels, labels: Labels, sprite: Sprite, rng: np.random.Generator) -> None:
    """Adds it to both, unless it would hide much of another road user."""
    scale = np.exp(rng.uniform(*np.log(_PASTED_PX))) / sprite.box[2:].max()
    drawn = sprite.layers.shape[1::-1]
    size = np.maximum(np.multiply(drawn, scale * np.exp(rng.normal(0, 0.06, 2))), 4).astype(int)
    left, top = (rng.uniform(0, picture.shape[1::-1]) - size / 2).astype(int).tolist()
    box = sprite.box * np.tile(size / drawn, 2) + np.array([[left, top, 0, 0]])
    others = labels.sure
    if (intersections(box, others) > _MAX_OVERLAP * np.minimum(areas(box), areas(others))).any():
        return
    method = cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR
    resized = cv2.resize(sprite.layers, size.tolist(), interpolation=method)
    soft = cv2.GaussianBlur(resized, (0, 0), rng.uniform(0.3, 1.2)).astype(np.float32)
    target = picture[max(top, 0) : top + size[1], max(left, 0) : left + size[0]]
    part = soft[max(-top, 0) :, max(-left, 0) :][: target.shape[0], : target.shape[1]]
    target[:] = (part[..., :3] + (1 - part[..., 3:] / 255) * target).clip(0, 255)
    labels.extend(shown_in(Labels.one(box[0], sprite.label, 1), *picture.shape[1::-1]))
