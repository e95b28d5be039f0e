"""Draws what detectors mistake for road users: arrows, signs, lamps, barriers and more."""

import string
from collections.abc import Callable

import cv2
import numpy as np

from reid_ros.core.arrays import Floats, Pixels
from reid_ros.core.boxes import areas, intersections
from training.detector.labels import Labels

_SIDE = 96
_MAX_COVERED = 0.2
_CHARACTERS = list(string.ascii_uppercase + string.ascii_lowercase + 3 * string.digits + " :-/")

Shape = Callable[[np.random.Generator], Pixels]
"""Gives (_SIDE, _SIDE, 4) colour times opacity, and opacity."""


def _blank() -> Pixels:
    return np.zeros((_SIDE, _SIDE, 4), np.uint8)


def _paint(rng: np.random.Generator) -> list[float]:
    colour = np.array((255, 255, 255) if rng.random() < 0.85 else (60, 200, 235))
    return [*(colour * rng.uniform(0.75, 1)), 255]


def _fill(layers: Pixels, outline: Floats, colour: list[float]) -> None:
    cv2.fillPoly(layers, [outline.astype(np.int32)], colour, cv2.LINE_AA)


def _arrow(rng: np.random.Generator) -> Pixels:
    """Straight, bent or forked."""
    layers, paint, thickness = _blank(), _paint(rng), int(rng.integers(4, 13))
    fork = np.array([48, rng.uniform(45, 65)])
    cv2.line(layers, (48, 92), fork.astype(int).tolist(), paint, thickness, cv2.LINE_AA)
    for bend in rng.choice((-1.1, 0, 1.1), rng.integers(1, 3), replace=False):
        ahead, aside = np.array([[np.sin(bend), -np.cos(bend)], [np.cos(bend), np.sin(bend)]])
        neck, half = fork + ahead * rng.uniform(15, 24), thickness / 2 + rng.uniform(6, 14)
        ends = np.array([fork, neck], int).tolist()
        cv2.line(layers, ends[0], ends[1], paint, thickness, cv2.LINE_AA)
        _fill(layers, neck + np.array([aside * half, ahead * 22, -aside * half]), paint)
    return layers


def _markings(rng: np.random.Generator) -> Pixels:
    """A crossing's stripes, a give-way line's teeth, or a word."""
    layers, paint, count = _blank(), _paint(rng), int(rng.integers(1, 6))
    if rng.random() < 0.3:
        word = "".join(rng.choice(list(string.ascii_uppercase), 4))
        cv2.putText(layers, word, (2, 60), cv2.FONT_HERSHEY_SIMPLEX, 1.1, paint, 4, cv2.LINE_AA)
        return layers
    step, taper = _SIDE / count, rng.choice((0, 0.3))
    bar = np.array([[0.2, 20], [0.8, 20], [0.8 - taper, 76], [0.2 + taper, 76]]) * (step, 1)
    for index in range(count):
        _fill(layers, bar + np.array([index * step, 0]), paint)
    return layers


def _fixture(rng: np.random.Generator) -> Pixels:
    """A lamp head, a signal or a sign, on its arm."""
    layers = _blank()
    colour = rng.uniform(20, 240) + rng.normal(0, rng.choice((4, 40), p=(0.8, 0.2)), 3)
    arm = [*(colour * rng.uniform(0.5, 1)), 255]
    cv2.line(layers, (48, 48), (96, int(rng.integers(30, 70))), arm, int(rng.integers(2, 8)))
    angles, squareness = np.linspace(0, 2 * np.pi, 32), rng.uniform(0.2, 1)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    outline = np.sign(circle) * np.abs(circle) ** squareness * rng.uniform((16, 8), (32, 18))
    for shrink in (1, rng.uniform(0.6, 1), rng.uniform(0, 0.5)):
        middle = (36, 48) + (1 - shrink) * rng.normal(0, 7, 2)
        _fill(layers, middle + shrink * outline, [*(colour * rng.uniform(0.6, 1.25)), 255])
    return layers


def _emblem(rng: np.random.Generator) -> Pixels:
    """A road sign, a logo, or a speed limit that is painted on the road."""
    layers, corners = _blank(), int(rng.choice((3, 4, 8, 32, 32)))
    angles = (np.arange(corners) + 0.5) * 2 * np.pi / corners
    outline = 44 * np.column_stack([np.cos(angles), np.sin(angles)])
    paints = [_paint(rng), [*rng.uniform(0, 220, 3), 255], [0.0] * 4]
    rim, face = (paints[index] for index in rng.permutation(3)[:2])
    _fill(layers, 48 + outline, rim)
    _fill(layers, 48 + outline * rng.uniform(0.55, 0.9), face)
    word = "".join(rng.choice(_CHARACTERS, rng.integers(3)))
    cv2.putText(layers, word, (26, 60), cv2.FONT_HERSHEY_SIMPLEX, 1.1, rim, 4, cv2.LINE_AA)
    if not word:
        cv2.line(layers, (int(rng.integers(4, 30)), 48), (80, 48), rim, int(rng.integers(6, 16)))
    return layers


def _barrier(rng: np.random.Generator) -> Pixels:
    """Striped barrels, cones, bollards or boards, alone or side by side."""
    layers, count, bands = _blank(), int(rng.integers(1, 4)), int(rng.integers(3, 10))
    paint = np.array(
        ((40, 30, 200), (30, 110, 235), (30, 200, 230))[rng.choice(3, p=(0.6, 0.2, 0.2))]
    )
    colours = (
        paint * rng.uniform(0.7, 1.1),
        np.full(3, 30.0 if paint[1] > 150 else rng.uniform(170, 250)),
    )
    half, taper = rng.uniform(8, 40) / count**0.7, rng.choice((0, 0, 0.8))
    slant, height = rng.choice((0, 0, 0.5)) * half, rng.uniform(35, 76)
    for index in range(count):
        middle = np.array(
            [48 + (index - (count - 1) / 2) * half * rng.uniform(1, 2), 48 + 4 * index]
        )
        for band in range(bands):
            levels = np.array([band, band, band + 1, band + 1]) / bands
            across = np.array([-1, 1, 1, -1]) * (1 - taper * (1 - levels))
            down = (levels - 0.5) * height + slant * across * (levels % 1 > 0)
            _fill(
                layers, middle + np.column_stack([half * across, down]), [*colours[band % 2], 255]
            )
    return layers


def _shadow(rng: np.random.Generator) -> Pixels:
    """Or a stain, a patch of tar or a manhole."""
    layers = _blank()
    for _ in range(rng.integers(1, 4)):
        outline = cv2.convexHull(rng.uniform(10, 86, (rng.integers(4, 12), 2)).astype(np.int32))
        _fill(layers, np.reshape(outline, (-1, 2)), [8, 4, 0, 170])
    return np.asarray(cv2.GaussianBlur(layers, (0, 0), rng.uniform(0.5, 3)), np.uint8)


_SHAPES: tuple[Shape, ...] = (
    _arrow,
    _arrow,
    _markings,
    _fixture,
    _emblem,
    _emblem,
    _barrier,
    _barrier,
    _shadow,
)


def add_distractor(picture: Pixels, labels: Labels, rng: np.random.Generator) -> None:
    """At any size and angle, but where it hides no road user."""
    side = min(int(np.exp(rng.uniform(np.log(24), np.log(170)))), *picture.shape[:2])
    top, left = rng.integers(np.subtract(picture.shape[:2], side - 1))
    covered = intersections(np.array([[left, top, side, side]], float), labels.sure)
    if (covered > _MAX_COVERED * areas(labels.sure)).any():
        return
    shape = _SHAPES[rng.integers(len(_SHAPES))]
    lying = shape is not _barrier
    turn_deg, scale = rng.uniform(0, 360) if lying else rng.normal(0, 5), 0.85 * side / _SIDE
    warp = np.asarray(cv2.getRotationMatrix2D((_SIDE / 2, _SIDE / 2), turn_deg, scale), float)
    warp[:, 2] -= _SIDE / 2
    # The road is seen at a slant.
    warp[1] *= rng.uniform(0.35 if lying else 0.8, 1)
    warp[:, 2] += side / 2
    layers = cv2.warpAffine(shape(rng), warp, (side, side))
    soft = cv2.GaussianBlur(layers, (0, 0), rng.uniform(0.4, 1.2)) * np.float32(rng.uniform(0.6, 1))
    target = picture[top : top + side, left : left + side]
    target[:] = (soft[..., :3] + (1 - soft[..., 3:] / 255) * target).clip(0, 255)


def add_caption(picture: Pixels, rng: np.random.Generator) -> None:
    text = "".join(rng.choice(_CHARACTERS, rng.integers(4, 24)))
    place = rng.integers((-40, 8), picture.shape[1::-1]).tolist()
    font, scale, level = int(rng.integers(5)), rng.uniform(0.3, 0.8), rng.choice((0.0, 255.0))
    if rng.random() < 0.5:
        cv2.putText(picture, text, place, font, scale, (255 - level,) * 3, 3, cv2.LINE_AA)
    cv2.putText(picture, text, place, font, scale, (level,) * 3, 1, cv2.LINE_AA)
