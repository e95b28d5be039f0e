"""Small symmetric matrices in closed form: LAPACK's overhead would dwarf the arithmetic."""

import numpy as np

from reid_ros.core.arrays import Floats, Ints
from reid_ros.fusion.compiled import inlined

_SIGNS = np.array([[1.0, -1.0], [-1.0, 1.0]])


@inlined
def inverse(xx: float, xy: float, yy: float) -> tuple[float, float, float]:
    determinant = xx * yy - xy * xy
    return yy / determinant, -xy / determinant, xx / determinant


@inlined
def chi_squared(x: float, y: float, xx: float, xy: float, yy: float) -> float:
    return (yy * x * x - 2 * xy * x * y + xx * y * y) / (xx * yy - xy * xy)


@inlined
def sigma(xx: float, xy: float, yy: float) -> float:
    """The radius of the circle that is as large as the covariance's ellipse."""
    return np.sqrt(np.sqrt(max(xx * yy - xy * xy, 0.0)))  # type: ignore[no-any-return]


@inlined
def invert_3x3(m: Floats, out: Floats) -> None:
    a, b, c, d, e, f = m[0, 0], m[0, 1], m[0, 2], m[1, 1], m[1, 2], m[2, 2]
    scale = 1 / (a * (d * f - e * e) + b * (c * e - b * f) + c * (b * e - c * d))
    out[0, 0], out[1, 1] = (d * f - e * e) * scale, (a * f - c * c) * scale
    out[2, 2] = (a * d - b * b) * scale
    out[0, 1] = out[1, 0] = (c * e - b * f) * scale
    out[0, 2] = out[2, 0] = (b * e - c * d) * scale
    out[1, 2] = out[2, 1] = (b * c - a * e) * scale


def unpacked(covariances: Floats) -> Floats:
    """(N, 3) xx, xy and yy to (N, 2, 2)."""
    return covariances[:, [[0, 1], [1, 2]]]


def inverses(matrices: Floats) -> Floats:
    """Of (N, 2, 2)."""
    determinants = matrices[:, 0, 0] * matrices[:, 1, 1] - matrices[:, 0, 1] ** 2
    inverted: Floats = matrices[:, ::-1, ::-1] * _SIGNS / determinants[:, None, None]
    return inverted


def sums_by(groups: Ints, values: Floats, count: int) -> Floats:
    """(count, ...) the sum of each group's rows."""
    width = int(np.prod(values.shape[1:]))
    cells = (groups[:, None] * width + np.arange(width)).ravel()
    sums = np.bincount(cells, values.ravel(), count * width)
    return sums.reshape(count, *values.shape[1:]).astype(float, copy=False)
