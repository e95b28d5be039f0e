"""Road users without a background, which are pasted into real pictures."""

from dataclasses import dataclass

import cv2
import numpy as np

from reid_ros.core.arrays import Floats, Pixels
from reid_ros.core.boxes import nested_shares
from reid_ros.labels import LABELS, PEDESTRIAN
from reid_ros.simulation.design import random_design
from training.detector.conditions import recolouring
from training.detector.labels import Labels
from training.detector.mosaic import shown_in
from training.progress import with_bar
from training.shipped.studio import photograph_on_matte

_RENDERED_PX = 128
_CARS_KEPT = 0.55
# Real pictures from high above, and of far vehicles from the side, are the rarest.
_ELEVATIONS_DEG = 3, 75
_VEHICLE_PX, _PERSON_PX = (12, 170), (11, 70)
_QUEUES = 0.3
_MAX_OVERLAP = 0.35


@dataclass(frozen=True)
class Sprite:
    layers: Pixels
    """(H, W, 4) its colour times its opacity, and that opacity."""
    box: Floats
    label: int | None
    """None for a decoy: a piece of background, which shows that a cut edge means nothing."""


def render_sprites(count: int, rng: np.random.Generator) -> list[Sprite]:
    """With more buses, trucks and motorcycles than traffic has."""
    sprites = []
    for _ in with_bar(range(count), "rendering vehicles", count):
        while (design := random_design(rng)).label == "car" and rng.random() > _CARS_KEPT:
            pass
        elevation = np.radians(rng.uniform(*_ELEVATIONS_DEG))
        layers, box = photograph_on_matte(design, _RENDERED_PX, elevation, rng)
        layers[..., 3] = 255 - layers[..., 3]
        sprites.append(Sprite(layers, box, LABELS.index(design.label)))
    return sprites


def paste(picture: Pixels, labels: Labels, sprite: Sprite, rng: np.random.Generator) -> None:
    """Adds it to both, alone or as a queue, unless it would hide much of another road user."""
    walks = sprite.label in (PEDESTRIAN, None)
    longest_px = np.exp(rng.uniform(*np.log(_PERSON_PX if walks else _VEHICLE_PX)))
    # From above, people look short.
    stretch = np.exp(rng.normal(0, 0.06, 2)) * (1, rng.uniform(0.45, 1) if walks else 1)
    sides = sprite.box[2:] * stretch
    sides, middle = sides * longest_px / sides.max(), rng.uniform(0, picture.shape[1::-1])
    # Each of a queue is further away than the one before, and partly behind it.
    count = int(rng.integers(2, 7)) if rng.random() < _QUEUES else 1
    bearing = rng.uniform(-1, 1) * (1.5 if walks else 0.7)
    step = np.array([np.sin(bearing), -np.cos(bearing)])
    sizes = np.outer(rng.uniform(0.85, 1) ** np.arange(count), sides)
    sizes *= np.exp(rng.normal(0, 0.07, (count, 2)))
    middles = middle + np.cumsum(sizes * step * rng.uniform(0.45, 0.9, (count, 1)), axis=0)
    boxes = np.hstack([middles - middles[0] + middle - sizes / 2, sizes])
    for box in boxes[(nested_shares(boxes, labels.sure) <= _MAX_OVERLAP).all(axis=1)][::-1]:
        drawn = _draw(picture, sprite, box, rng)
        if sprite.label is not None:
            labels.extend(shown_in(Labels.one(drawn, sprite.label, 1), *picture.shape[1::-1]))


def _draw(picture: Pixels, sprite: Sprite, box: Floats, rng: np.random.Generator) -> Floats:
    """Returns the box as it was drawn, on whole pixels."""
    own = sprite.layers.shape[1::-1]
    size = np.maximum(own * box[2:] / sprite.box[2:], 3).round().astype(int)
    scales = np.tile(size / own, 2)
    left, top = (box[:2] - sprite.box[:2] * scales[:2]).round().astype(int).tolist()
    method = cv2.INTER_AREA if scales[0] < 0.7 else cv2.INTER_LINEAR
    resized = cv2.resize(sprite.layers, size.tolist(), interpolation=method)
    soft = cv2.GaussianBlur(resized, (0, 0), rng.uniform(0.3, 0.9)).astype(np.float32)
    target = picture[max(top, 0) : max(top + size[1], 0), max(left, 0) : max(left + size[0], 0)]
    part = soft[max(-top, 0) :, max(-left, 0) :][: target.shape[0], : target.shape[1]]
    colours = part[..., :3] @ recolouring(rng, 0.2).T
    target[:] = (colours + (1 - part[..., 3:] / 255) * target).clip(0, 255)
    return np.asarray(sprite.box * scales + np.array([left, top, 0, 0]))
