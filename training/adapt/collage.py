"""Training pictures: a piece of a frame, moved and recoloured, with vehicles pasted in."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from reid_ros.arrays import Floats, Floats32, Pixels
from reid_ros.boxes import areas, centres, clipped, intersections
from training.adapt.labels import Labels
from training.adapt.sprites import Sprite
from training.shipped.degradation import Flaws

WIDTH, HEIGHT = 256, 160
_ON_A_VEHICLE = 0.6
_MIN_SHOWN = 0.35
_MAX_OVERLAP = 0.35
_SIMULATED_SHARE = 0.3
_PASTED_PX = 14, 190


class Collages:
    def __init__(
        self,
        pictures: Sequence[Pixels],
        labels: Sequence[Labels],
        real: Sequence[Sprite],
        simulated: Sequence[Sprite],
    ) -> None:
        self._pictures, self._labels = pictures, labels
        self._real, self._simulated = real, simulated

    def draw(self, rng: np.random.Generator) -> tuple[Pixels, Labels]:
        index = int(rng.integers(len(self._pictures)))
        picture, labels = _piece(self._pictures[index], self._labels[index], rng)
        for _ in range(rng.integers(5)):
            real = bool(self._real) and rng.random() > _SIMULATED_SHARE
            sprites = self._real if real else self._simulated
            _paste(picture, labels, sprites[int(rng.integers(len(sprites)))], rng)
        if rng.random() < 0.7:
            flaws = Flaws.random(rng, rng.uniform(0, 1), max(rng.uniform(-0.5, 0.4), 0))
            picture = flaws.apply(picture, rng)
        if rng.random() < 0.25:
            picture = np.asarray(cv2.transform(picture, _recolouring(rng, 0.2)), np.uint8)
        return picture, labels


def _piece(picture: Pixels, labels: Labels, rng: np.random.Generator) -> tuple[Pixels, Labels]:
    size, window = np.array(picture.shape[1::-1]), np.array([WIDTH, HEIGHT])
    scales = np.exp(rng.normal(0, 0.2) + rng.normal(0, 0.06, 2))
    reach = np.minimum(window / scales, size) / 2
    middle = rng.uniform(0, size)
    if len(labels.vehicles) and rng.random() < _ON_A_VEHICLE:
        # Large vehicles are few, and have the most to be learnt about them.
        sides = labels.vehicles[:, 2]
        middle = rng.choice(centres(labels.vehicles), p=sides / sides.sum())
        middle = middle + rng.uniform(-0.7, 0.7, 2) * reach
    middle = middle.clip(reach, size - reach)
    turn = rng.normal(0, 0.07) * (rng.random() < 0.5)
    linear = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
    linear = linear * scales * (rng.choice((-1, 1)), 1)
    shift = window / 2 - linear @ middle
    # OpenCV counts from a pixel's middle, and boxes from its corner.
    warp = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])
    piece = np.asarray(cv2.warpAffine(picture, warp, (WIDTH, HEIGHT)), np.uint8)
    # A vehicle fills its box about as an ellipse does.
    sides = np.sqrt(labels.boxes[:, 2:] ** 2 @ (linear**2).T)
    boxes = np.hstack([centres(labels.boxes) @ linear.T + shift - sides / 2, sides])
    return piece, _shown(Labels(boxes, labels.labels, labels.weights))


def _shown(labels: Labels) -> Labels:
    boxes = clipped(labels.boxes, WIDTH, HEIGHT)
    shares = areas(boxes) / areas(labels.boxes)
    return Labels(boxes, labels.labels, labels.weights * (shares > _MIN_SHOWN))[shares > 0]


def _paste(picture: Pixels, labels: Labels, sprite: Sprite, rng: np.random.Generator) -> None:
    real = sprite.decoy is not None
    width_px = sprite.box[2] * np.exp(rng.normal(0.15, 0.45))
    if not real:
        width_px = np.exp(rng.uniform(*np.log(_PASTED_PX))) * sprite.box[2] / sprite.box[2:].max()
    scale = np.clip(width_px, *_PASTED_PX) / sprite.box[2]
    is_decoy = sprite.decoy is not None and rng.random() < 0.15
    layers = sprite.decoy if is_decoy and sprite.decoy is not None else sprite.layers
    wanted = np.maximum(np.multiply(layers.shape[1::-1], scale * np.exp(rng.normal(0, 0.08, 2))), 4)
    width, height = wanted.astype(int).tolist()
    box = sprite.box * np.tile(np.divide((width, height), layers.shape[1::-1]), 2)
    flipped = rng.random() < 0.5
    if flipped:
        box[0] = width - box[0] - box[2]
    left, top = (rng.uniform(0, (WIDTH, HEIGHT)) - (width / 2, height / 2)).astype(int).tolist()
    box = box + np.array([[left, top, 0, 0]])
    others = labels.vehicles
    if (intersections(box, others) > _MAX_OVERLAP * np.minimum(areas(box), areas(others))).any():
        return
    method = cv2.INTER_AREA if scale < 0.7 else cv2.INTER_LINEAR
    resized = cv2.resize(layers, (width, height), interpolation=method)
    if not real:
        resized = cv2.GaussianBlur(resized, (0, 0), rng.uniform(0.3, 1.0))
    target = picture[max(top, 0) : top + height, max(left, 0) : left + width]
    part = (resized[:, ::-1] if flipped else resized)[max(-top, 0) :, max(-left, 0) :]
    part = part[: target.shape[0], : target.shape[1]]
    colours = part[..., :3] @ _recolouring(rng, 0.25 * (rng.random() < 0.6)).T
    target[:] = (colours + (1 - part[..., 3:]) * target).clip(0, 255)
    if not is_decoy:
        labels.extend(_shown(Labels(box, np.array([sprite.label]), np.ones(1))))


def _recolouring(rng: np.random.Generator, strength: float) -> Floats32:
    """(3, 3) turns the hue, and changes the tint and the brightness."""
    hue: Floats = Rotation.from_rotvec(np.full(3, rng.normal(0, 4 * strength))).as_matrix()
    gains = np.exp(rng.normal(-strength / 2, strength) + rng.normal(0, strength / 1.5, 3))
    return (gains[:, None] * hue).astype(np.float32)
