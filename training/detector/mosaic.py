"""Fills a training picture with pieces of examples, each scaled, turned and perhaps mirrored."""

from collections.abc import Sequence

import cv2
import numpy as np

from reid_ros.core.arrays import Floats, Pixels
from reid_ros.core.boxes import areas, centres, clipped
from training.detector.labels import Labels
from training.detector.picture_sets import Example

_MIN_PIECE_PX = 40
_MIN_SHOWN = 0.3
_MIN_SIZE_PX = 5
_LEAST_CAP_PX = 26
_ON_A_ROAD_USER = 0.75
_TURNED = 0.35


class Mosaics:
    def __init__(
        self, sets: Sequence[Sequence[Example]], shares: Sequence[float], input_pixels: int
    ) -> None:
        self._sets, self._shares = sets, np.divide(shares, sum(shares))
        self._input_pixels = input_pixels

    def draw(self, width: int, height: int, rng: np.random.Generator) -> tuple[Pixels, Labels]:
        canvas = np.full((height, width, 3), rng.integers(140), np.uint8)
        labels, free = Labels.none(), [(0, 0, width, height)]
        if rng.random() < 0.5:
            cut = int(width * rng.uniform(0.35, 0.65))
            free = [(0, 0, cut, height), (cut, 0, width - cut, height)]
        while free:
            x, y, room_x, room_y = free.pop()
            if min(room_x, room_y) < _MIN_PIECE_PX:
                continue
            examples = self._sets[rng.choice(len(self._sets), p=self._shares)]
            example = examples[int(rng.integers(len(examples)))]
            piece, shown = self._piece(example, room_x, room_y, rng)
            down, across = piece.shape[:2]
            canvas[y : y + down, x : x + across] = piece
            shown.boxes[:, :2] += (x, y)
            labels.extend(shown)
            free += [(x + across, y, room_x - across, room_y), (x, y + down, across, room_y - down)]
        return canvas, labels

    def _piece(
        self, example: Example, room_x: int, room_y: int, rng: np.random.Generator
    ) -> tuple[Pixels, Labels]:
        size, labels = np.array(example.size), example.labels
        widening = (example.aspect or size[0] / size[1]) * size[1] / size[0]
        stretch = widening ** rng.uniform(0.25, 0.5) * np.exp(rng.normal(0, 0.07))
        scale = (self._input_pixels / size.prod()) ** 0.5 * np.exp(rng.normal(0, 0.3))
        middle = rng.uniform(0, size)
        if len(labels.sure):
            # Large road users and rare kinds are few, and have the most to be learnt about them.
            kinds = labels.labels[labels.weights > 0]
            sides = np.sqrt(areas(labels.sure))
            odds = np.sqrt(sides / (kinds[:, None] == kinds).sum(axis=1))
            chosen = rng.choice(len(sides), p=odds / odds.sum())
            # A close view is shrunk, until it shows what a traffic camera does.
            cap_px = np.exp(rng.uniform(*np.log([_LEAST_CAP_PX, 1.1 * max(room_x, room_y, 64)])))
            scale = min(scale, cap_px / labels.sure[chosen, 2:].max())
            if rng.random() < _ON_A_ROAD_USER:
                reach = np.array([room_x, room_y]) / scale
                middle = centres(labels.sure)[chosen] + rng.uniform(-0.35, 0.35, 2) * reach
        scales = scale * np.array([stretch, 1 / stretch])
        window = np.clip(size * scales, 1, (room_x, room_y)).astype(int)
        reach = np.minimum(window / scales, size) / 2
        turn = rng.normal(0, 0.2) * (rng.random() < _TURNED)
        linear = np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]])
        linear = linear * scales * (rng.choice((-1, 1)), 1)
        shift = window / 2 - linear @ middle.clip(reach, size - reach)
        # A road user fills its box about as an ellipse does.
        sides = np.sqrt(labels.boxes[:, 2:] ** 2 @ (linear**2).T)
        boxes = np.hstack([centres(labels.boxes) @ linear.T + shift - sides / 2, sides])
        piece = _warped(example.picture(scales.max()), size, linear, shift, window)
        return piece, shown_in(Labels(boxes, labels.labels, labels.weights), *window)


def shown_in(labels: Labels, width: int, height: int) -> Labels:
    """Clipped to the picture. What is mostly cut off, or too small to see, becomes doubtful."""
    boxes = clipped(labels.boxes, width, height)
    shares = areas(boxes) / np.maximum(areas(labels.boxes), 1e-9)
    plain = (shares > _MIN_SHOWN) & (areas(boxes) >= _MIN_SIZE_PX**2)
    return Labels(boxes, labels.labels, labels.weights * plain)[shares > 0]


def _warped(picture: Pixels, size: Floats, linear: Floats, shift: Floats, window: Floats) -> Pixels:
    """`linear` and `shift` are for a picture of `size`, which this one may be smaller than."""
    linear = linear * size / picture.shape[1::-1]
    # OpenCV counts from a pixel's middle, and boxes from its corner.
    warp = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])
    return np.asarray(cv2.warpAffine(picture, warp, window.tolist()), np.uint8)
