"""Real road users and decoys, cut out of their pictures to be pasted into others."""

from collections.abc import Sequence

import cv2
import numpy as np

from reid_ros.core.arrays import Floats, Pixels
from reid_ros.core.boxes import areas, corners, intersections
from reid_ros.labels import PEDESTRIAN
from reid_ros.models.preprocessing import cut_out
from training.detector.picture_sets import Example
from training.detector.sprites import Sprite
from training.progress import with_bar

_MIN_SIDE_PX, _CUT_PX = 48, 88
_MARGIN = 0.1
_MAX_COVERED = 0.1
_UPRIGHT = 1.7
_FILLED, _SPANNED = 0.28, 0.78


def cut_sprites(examples: Sequence[Example], count: int, rng: np.random.Generator) -> list[Sprite]:
    """Tries `count` that are large, whole and on their own. Half of them are people.

    It also tries half as many decoys.
    """
    usable = [(example, row) for example in examples for row in _plain_rows(example)]
    people = np.array([each.labels.labels[row] == PEDESTRIAN for each, row in usable], bool)
    chosen = [
        usable[index]
        for kind in (people, ~people)
        for index in rng.permutation(np.flatnonzero(kind))[: count // 2]
    ]
    wanted: list[tuple[Example, Floats, int | None]] = [
        (each, each.labels.boxes[row], int(each.labels.labels[row])) for each, row in chosen
    ]
    for index in rng.integers(len(examples), size=count // 2):
        wanted += [(examples[index], box, None) for box in _background(examples[index], rng)]
    cv2.setRNGSeed(0)
    cut = (_cut(*each) for each in with_bar(wanted, "cutting out road users", len(wanted)))
    return [sprite for sprite in cut if sprite]


def _background(example: Example, rng: np.random.Generator) -> Floats:
    """One random upright box, or none if it touches a road user."""
    sides = min(example.size) * rng.uniform(0.08, 0.3) * np.array([rng.uniform(0.3, 1), 1])
    corner = rng.uniform(_MARGIN * sides, example.size - (1 + _MARGIN) * sides)
    boxes = np.hstack([corner, sides])[None]
    return boxes[~intersections(_widened(boxes), example.labels.boxes).any(axis=1)]


def _widened(boxes: Floats) -> Floats:
    return np.hstack([boxes[:, :2] - _MARGIN * boxes[:, 2:], (1 + 2 * _MARGIN) * boxes[:, 2:]])


def _plain_rows(example: Example) -> list[int]:
    known, boxes = example.labels, example.labels.boxes
    edges = corners(_widened(boxes))
    plain = (known.weights > 0) & (boxes[:, 2:].max(axis=1) >= _MIN_SIDE_PX)
    plain &= (edges[:, :2] >= 0).all(axis=1) & (edges[:, 2:] <= example.size).all(axis=1)
    plain &= intersections(boxes, known.sure).sum(axis=1) < (1 + _MAX_COVERED) * areas(boxes)
    plain &= (known.labels != PEDESTRIAN) | (boxes[:, 3] > _UPRIGHT * boxes[:, 2])
    return list(np.flatnonzero(plain).tolist())


def _cut(example: Example, whole: Floats, label: int | None) -> Sprite | None:
    """None if GrabCut finds no outline that fills the box."""
    [wide] = wides = _widened(whole[None])
    sides = wide[2:] * ((example.aspect or 1) if example.size[0] == example.size[1] else 1, 1)
    size = np.maximum(sides * _CUT_PX / sides.max(), 12).astype(int)
    [crop] = cut_out(example.picture(), wides)
    small: Pixels = np.asarray(cv2.resize(crop, size.tolist(), interpolation=cv2.INTER_AREA))
    box = np.append(_MARGIN * size, size) / (1 + 2 * _MARGIN)
    mask, (behind, before) = np.zeros(small.shape[:2], np.uint8), np.zeros((2, 1, 65))
    rectangle = box.round().astype(int).tolist()
    cv2.grabCut(small, mask, rectangle, behind, before, 2, cv2.GC_INIT_WITH_RECT)
    inside = mask % 2
    spans = np.array(cv2.boundingRect(inside)[2:])
    whole_body = label is None or (spans >= _SPANNED * box[2:]).all()
    if inside.sum() < _FILLED * box[2:].prod() or not whole_body:
        return None
    opacity = cv2.GaussianBlur(inside.astype(np.float32), (3, 3), 0)[..., None]
    layers = np.dstack([small * opacity, 255 * opacity]).astype(np.uint8)
    return Sprite(layers, box, label)
