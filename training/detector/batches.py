"""Draws the detector's training batches."""

from collections.abc import Sequence

import numpy as np

from reid_ros.core.arrays import Floats32, Pixels
from reid_ros.core.boxes import corners
from reid_ros.labels import LABELS, PEDESTRIAN
from training.detector.conditions import in_random_conditions
from training.detector.distractors import add_caption, add_distractor
from training.detector.labels import Labels
from training.detector.mosaic import Mosaics
from training.detector.sprites import Sprite, paste
from training.shipped.degradation import obstruct

# Count, width and height. Small pictures are more varied, and only large ones hold a near lorry.
_SHAPES = (16, 320, 224), (5, 576, 384)
_LARGE_SHARE = 0.2
_WIDEST_POLE_PX = 6
_WITH_SPRITES = 0.38
_GROUPS = set(range(len(LABELS))) - {PEDESTRIAN}, {PEDESTRIAN}, {None}


class Batches:
    def __init__(self, mosaics: Mosaics, sprites: Sequence[Sprite]) -> None:
        self._mosaics = mosaics
        self._groups = [[each for each in sprites if each.label in kinds] for kinds in _GROUPS]

    def draw(self, rng: np.random.Generator) -> tuple[Pixels, Floats32]:
        """The pictures, and their targets as `detection_loss` reads them."""
        count, width, height = _SHAPES[rng.random() < _LARGE_SHARE]
        pictures, labels = zip(*(self._one(width, height, rng) for _ in range(count)), strict=True)
        every = Labels.joined(*labels)
        owners = np.repeat(np.arange(count), [len(each) for each in labels])
        targets = np.column_stack([owners, corners(every.boxes), every.labels, every.weights])
        return np.array(pictures), targets.astype(np.float32)

    def _one(self, width: int, height: int, rng: np.random.Generator) -> tuple[Pixels, Labels]:
        picture, labels = self._mosaics.draw(width, height, rng)
        for _ in range(rng.poisson(1.3)):
            add_distractor(picture, labels, rng)
        for sprites in self._groups:
            if sprites and rng.random() < _WITH_SPRITES:
                for index in rng.integers(len(sprites), size=rng.integers(1, 4)):
                    paste(picture, labels, sprites[index], rng)
        if rng.random() < 0.2:
            obstruct(picture, rng, _WIDEST_POLE_PX)
        if rng.random() < 0.1:
            add_caption(picture, rng)
        return in_random_conditions(picture, rng), labels
