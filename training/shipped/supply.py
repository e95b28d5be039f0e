"""Draws a source's vehicles for a batch, and spoils their pictures."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reid_ros.core.arrays import Floats, Ints, Pixels
from training.data.records import Record
from training.shipped.degradation import Flaws, jittered, obstruct, sampled
from training.shipped.views import Views, views_of

_TRACK_RATE_HZ = 2


@dataclass(frozen=True)
class Supply:
    """One source's part of each batch."""

    views: Views
    vehicles: int
    views_each: int
    colour: float
    blur: float
    """The strongest flaws to add. Real pictures come with their own."""
    jitter: float = 0.06

    @cached_property
    def groups(self) -> list[Ints]:
        return self.views.groups()

    def draw(self, rng: np.random.Generator) -> list[Ints]:
        """The rows of some vehicles, from as many cameras as each has."""
        drawn = []
        for group in rng.permutation(len(self.groups))[: self.vehicles]:
            rows = rng.permutation(self.groups[group])
            firsts = np.unique(self.views.cameras[rows], return_index=True)[1]
            drawn.append(np.resize(np.append(rows[np.sort(firsts)], rows), self.views_each))
        return drawn

    def flaws(self, rng: np.random.Generator) -> Flaws:
        colour, blur = np.minimum(rng.uniform(0, 1.5, 2), 1)
        return Flaws.random(rng, self.colour * colour, self.blur * blur)

    def picture(
        self, row: int, size: tuple[int, int], flip: bool, flaws: Flaws, rng: np.random.Generator
    ) -> tuple[Pixels, Floats]:
        """The crop at (width, height), and the box that it was cut from."""
        box = jittered(self.views.boxes[row], rng, self.jitter)
        crop = sampled(self.views.pictures[row], box, size, flip)
        if rng.random() < 0.06:
            obstruct(crop, rng, len(crop) / 4)
        return flaws.apply(crop, rng), box

    def filmed(self, frames: int, rng: np.random.Generator) -> Views:
        """Each view as a short track, whose frames differ in their box and their noise."""
        records = []
        for row, box in enumerate(self.views.boxes):
            flaws, size = self.flaws(rng), (max(round(box[2]), 8), max(round(box[3]), 8))
            owner = str(self.views.identities[row]), str(self.views.cameras[row])
            for frame in range(frames):
                crop, _ = self.picture(row, size, False, flaws, rng)
                records.append(Record("", crop, *owner, frame * 10**9 // _TRACK_RATE_HZ))
        return views_of(records)
