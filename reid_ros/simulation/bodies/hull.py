"""A rounded solid, given by its horizontal sections, and patches on its skin."""

from collections.abc import Sequence

import numpy as np

from reid_ros.core.arrays import Floats
from reid_ros.simulation.bodies.mesh import grid_quads, on_both_sides

Span = tuple[float, float]
FRONT, BACK = 1, -1
# The powers of a section's superellipse, along and across.
ROUND, CURVED, SQUARE = (2.0, 2.0), (8.0, 3.6), (60.0, 24.0)


class Hull:
    def __init__(self, sections: Sequence[Sequence[float]], powers: Span = CURVED) -> None:
        """Each section is its height, its tail's x, its nose's x and its half width, going up."""
        self._sections = np.array(sections, float)
        self._along, self._across = powers

    def skin(self) -> Floats:
        """(N, 4, 3) the faces all around and on top."""
        across = np.array([0, 0.4, 0.72, 0.9] if self._along > 2 else [0, 0.7])
        along = np.array([0.62, 0.25] if self._along > 2 else [0.0])
        x = np.concatenate([self._end_depth(across), along])
        y = np.concatenate([across, self._side_depth(along)])
        x, y = np.concatenate([x, -x[::-1]]), np.concatenate([y, y[::-1]])
        rings = self._points(x, y, self._sections[:, 0])
        ridge = rings[-1:] * (1, 0, 1) + (0, 0, 0.03 * self._sections[-1, 3])
        return on_both_sides(grid_quads(np.concatenate([rings, ridge])))

    def end(self, end: int, across: Span, heights: Span, columns: int = 1, rows: int = 1) -> Floats:
        """A patch on the FRONT or the BACK. `across` runs from -1 to 1, rightwards from outside."""
        y = _steps(across, columns)
        return grid_quads(self._points(end * self._end_depth(y), end * y, _steps(heights, rows)))

    def sides(self, along: Span, heights: Span, columns: int = 1, rows: int = 1) -> Floats:
        """The same patch on both sides. `along` runs from -1 at the tail to 1 at the nose."""
        x = _steps(along, columns)[::-1]
        return on_both_sides(
            grid_quads(self._points(x, self._side_depth(x), _steps(heights, rows)))
        )

    def top(self, along: Span, half_width: float) -> Floats:
        """A patch along the middle of the top."""
        z, tail, nose, half = self._sections[-1]
        xs = tail + (nose - tail) * (np.array(along) + 1) / 2
        return grid_quads(np.array([[(x, y * half * half_width, z) for x in xs] for y in (-1, 1)]))

    def _end_depth(self, across: Floats) -> Floats:
        return (1 - np.abs(across) ** self._across) ** (1 / self._along)

    def _side_depth(self, along: Floats) -> Floats:
        return (1 - np.abs(along) ** self._along) ** (1 / self._across)

    def _points(self, x: Floats, y: Floats, heights: Floats) -> Floats:
        levels, *columns = self._sections.T
        tail, nose, half = (np.interp(heights, levels, column)[:, None] for column in columns)
        points = np.empty((len(heights), len(x), 3))
        points[..., 0] = tail + (nose - tail) * (x + 1) / 2
        points[..., 1] = half * y
        points[..., 2] = heights[:, None]
        return points


def block(along: Span, half_width: float, heights: Span) -> Hull:
    return Hull([(z, *along, half_width) for z in heights], SQUARE)


def blob(along: Span, half_width: float, heights: Span, lean: float = 0.0) -> Hull:
    """An egg that fills these bounds, with its top `lean` metres further ahead."""
    middle, reach = np.mean(along), np.ptp(along) / 2
    return Hull(
        [
            (
                heights[0] + up * (heights[1] - heights[0]),
                middle + up * lean - reach * girth,
                middle + up * lean + reach * girth,
                half_width * girth,
            )
            for up, girth in ((0, 0.65), (0.35, 1), (0.75, 0.95), (1, 0.5))
        ],
        ROUND,
    )


def _steps(span: Span, count: int) -> Floats:
    return span[0] + (span[1] - span[0]) / count * np.arange(count + 1.0)
