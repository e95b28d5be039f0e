"""Models made of coloured quadrilaterals, in an order that needs no depth buffer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reid_ros.core.arrays import Floats, Ints

Colour = Sequence[float] | Floats
BLACK = (20, 20, 20)
MATT, PAINT, GLASS = 0.05, 0.8, 1.0


@dataclass(frozen=True)
class Mesh:
    """Convex parts. Within a part, a later face covers an earlier one."""

    quads: Floats
    """(N, 4, 3) corners, anticlockwise from outside."""
    normals: Floats
    colours: Floats
    gloss: Floats
    parts: Ints
    """(N,) each face's part."""
    layers: Ints
    """(P,) a part of a higher layer covers one of a lower layer, from any camera above them."""
    bounds: Floats
    """(P, 2, 3) each part's lowest and highest corner."""
    windshields: dict[str, Floats]
    """The (M, 3) points of the glass that shows from the "front" and from the "back"."""


class MeshBuilder:
    def __init__(self) -> None:
        self.windshields: dict[str, Floats] = {}
        self._quads: list[Floats] = []
        self._finishes: list[tuple[float, ...]] = []
        self._layers: list[int] = []
        self._bounds: list[Floats] = []

    def part(self, layer: int, quads: Floats, colour: Colour, gloss: float = MATT) -> None:
        """Starts a part with its (N, 4, 3) faces."""
        self._layers.append(layer)
        self._bounds.append(np.array([quads.min((0, 1)), quads.max((0, 1))]))
        self.decal(quads, colour, gloss)

    def decal(self, quads: Floats, colour: Colour, gloss: float = MATT) -> None:
        """Paints faces over the latest part."""
        self._quads.append(quads)
        self._finishes.append((*colour, gloss, len(self._layers) - 1))

    def build(self) -> Mesh:
        quads = np.concatenate(self._quads)
        finishes = np.repeat(self._finishes, [len(group) for group in self._quads], axis=0)
        normals = np.cross(quads[:, 2] - quads[:, 0], quads[:, 3] - quads[:, 1])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True) + 1e-12
        return Mesh(
            quads,
            normals,
            finishes[:, :3],
            finishes[:, 3],
            finishes[:, 4].astype(np.int64),
            np.array(self._layers),
            np.array(self._bounds),
            self.windshields,
        )


def grid_quads(grid: Floats) -> Floats:
    """(R, C, 3) points, whose rows go up and columns go right from outside, to their faces."""
    corners = [grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]]
    return np.stack(corners, axis=2).reshape(-1, 4, 3)


def mirrored(quads: Floats) -> Floats:
    """The same faces on the vehicle's other side."""
    return quads[:, ::-1] * (1, -1, 1)


def on_both_sides(quads: Floats) -> Floats:
    return np.concatenate([quads, mirrored(quads)])
