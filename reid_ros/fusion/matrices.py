"""Stacks of 2x2 covariances, in closed form: LAPACK's overhead would dwarf the arithmetic."""

import numpy as np

from reid_ros.arrays import Floats, Ints

EYE = np.eye(2)
_SIGNS = np.array([[1.0, -1.0], [-1.0, 1.0]])


def determinants(matrices: Floats) -> Floats:
    return matrices[:, 0, 0] * matrices[:, 1, 1] - matrices[:, 0, 1] * matrices[:, 1, 0]


def inverses(matrices: Floats) -> Floats:
    """Of symmetric matrices."""
    inverted: Floats = matrices[:, ::-1, ::-1] * _SIGNS / determinants(matrices)[:, None, None]
    return inverted


def times(matrices: Floats, vectors: Floats) -> Floats:
    products: Floats = np.einsum("nij,nj->ni", matrices, vectors)
    return products


def outers(vectors: Floats) -> Floats:
    return vectors[:, :, None] * vectors[:, None, :]


def sums_by(groups: Ints, values: Floats, count: int) -> Floats:
    """(count, ...) the sum of each group's rows."""
    width = int(np.prod(values.shape[1:]))
    cells = (groups[:, None] * width + np.arange(width)).ravel()
    sums = np.bincount(cells, values.ravel(), count * width)
    return sums.reshape(count, *values.shape[1:]).astype(float, copy=False)


def chi_squared(offsets: Floats, covariances: Floats) -> Floats:
    x, y = offsets.T
    cross = covariances[:, 1, 1] * x * x - 2 * covariances[:, 0, 1] * x * y
    squares: Floats = (cross + covariances[:, 0, 0] * y * y) / determinants(covariances)
    return squares
