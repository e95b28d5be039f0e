"""What makes one vehicle: its kind, its size, its paint and the seeds of its details."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from reid_ros.core.arrays import Floats


class Kind(NamedTuple):
    label: str
    share: float
    size_m: tuple[float, float, float]
    """Length, width and height."""
    belt: float
    """Where the windows begin, as a share of the height."""
    cabin: tuple[float, float, float, float]
    """From the tail, as shares of the length: the cabin's start, the roof's two ends, its end."""


KINDS = {
    "sedan": Kind("car", 0.25, (4.65, 1.82, 1.44), 0.66, (0.10, 0.28, 0.58, 0.76)),
    "hatchback": Kind("car", 0.14, (4.05, 1.76, 1.5), 0.64, (0.02, 0.14, 0.58, 0.78)),
    "suv": Kind("car", 0.27, (4.65, 1.9, 1.72), 0.65, (0.015, 0.10, 0.59, 0.75)),
    "van": Kind("car", 0.08, (5.0, 1.92, 1.98), 0.58, (0.005, 0.04, 0.72, 0.87)),
    "pickup": Kind("car", 0.11, (5.5, 1.98, 1.88), 0.66, (0.33, 0.36, 0.63, 0.75)),
    "truck": Kind("truck", 0.08, (7.8, 2.4, 3.3), 0.5, (0.0, 0.0, 0.78, 1.0)),
    "bus": Kind("bus", 0.03, (10.8, 2.5, 3.1), 0.45, (0.0, 0.01, 0.98, 1.0)),
    "motorcycle": Kind("motorcycle", 0.04, (2.05, 0.7, 1.65), 0.55, (0.2, 0.42, 0.56, 0.75)),
}

# Each paint's share, and its BGR colour.
_PAINTS = (
    (0.20, (236, 236, 234)),  # white
    (0.17, (22, 21, 21)),  # black
    (0.12, (172, 168, 164)),  # silver
    (0.08, (112, 108, 104)),  # grey
    (0.08, (64, 60, 58)),  # charcoal
    (0.06, (34, 28, 175)),  # red
    (0.05, (36, 24, 96)),  # maroon
    (0.05, (160, 80, 28)),  # blue
    (0.05, (78, 42, 24)),  # navy
    (0.03, (180, 150, 115)),  # pale blue
    (0.03, (135, 162, 178)),  # beige
    (0.02, (44, 62, 88)),  # brown
    (0.02, (56, 84, 36)),  # green
    (0.02, (40, 195, 228)),  # yellow
    (0.02, (30, 108, 220)),  # orange
)


@dataclass(frozen=True)
class Design:
    """A vehicle's own frame has x ahead, y to the left and z up, from the ground at its centre."""

    kind: str
    length_m: float
    width_m: float
    height_m: float
    paint: tuple[float, ...]
    body_seed: int
    interior_seed: int
    see_through: float = 1.0
    """How well what is behind the glass shows, from 0 to 1."""

    @property
    def label(self) -> str:
        return KINDS[self.kind].label

    @cached_property
    def outline(self) -> Floats:
        """(20, 3) points whose hull is close to the vehicle's."""
        kind = KINDS[self.kind]
        tail, roof_tail, roof_nose, _ = kind.cabin
        shoulder = kind.belt * 0.85
        roof = {"car": 0.36, "motorcycle": 0.2}.get(kind.label, 0.49)
        waist = 0.1 if kind.label == "motorcycle" else 0.42
        left = np.array(
            [
                *[(x, 0.5 * waist / 0.42, 0) for x in (0.14, 0.86)],
                *[(x, waist, z) for x in (0, 1) for z in (0.14, shoulder)],
                (tail + 0.05, 0.5, kind.belt),
                (0.85, 0.5, shoulder),
                *[(x, roof, 1) for x in (roof_tail, roof_nose)],
            ]
        ) - (0.5, 0, 0)
        size = (self.length_m, self.width_m, self.height_m)
        return np.asarray(np.vstack([left, left * (1, -1, 1)]) * size)

    def twin(self, rng: np.random.Generator) -> "Design":
        """The same vehicle with other people and things behind its glass."""
        return replace(self, interior_seed=int(rng.integers(2**62)))


def random_paint(rng: np.random.Generator) -> Floats:
    _, colour = _PAINTS[rng.choice(len(_PAINTS), p=[share for share, _ in _PAINTS])]
    spread = 2 + 0.08 * np.ptp(colour)
    return rng.normal(np.array(colour) * rng.uniform(0.88, 1.1), spread, 3).clip(8, 248)


def random_design(rng: np.random.Generator) -> Design:
    kind = str(rng.choice(list(KINDS), p=[kind.share for kind in KINDS.values()]))
    size = KINDS[kind].size_m * (1 + rng.uniform(-1, 1, 3) * (0.08, 0.04, 0.06))
    length, width, height = size.tolist()
    body_seed, interior_seed = rng.integers(2**62, size=2).tolist()
    return Design(kind, length, width, height, tuple(random_paint(rng)), body_seed, interior_seed)
