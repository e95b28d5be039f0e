"""Image boxes: (N, 4) arrays of x, y, width and height, in pixels from the top left corner."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from reid_ros.core.arrays import Bools, Floats, Ints


def corners(boxes: Floats) -> Floats:
    """(N, 4) left, top, right, bottom."""
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def from_corners(edges: Floats) -> Floats:
    return np.hstack([edges[:, :2], edges[:, 2:] - edges[:, :2]])


def centres(boxes: Floats) -> Floats:
    return boxes[:, :2] + boxes[:, 2:] / 2


def feet(boxes: Floats) -> Floats:
    """(N, 2) the middle of each bottom edge."""
    return boxes[:, :2] + boxes[:, 2:] * (0.5, 1.0)


def areas(boxes: Floats) -> Floats:
    return boxes[:, 2] * boxes[:, 3]


def clipped(boxes: Floats, width: int, height: int) -> Floats:
    return from_corners(corners(boxes).clip(0, (width, height, width, height)))


def intersections(a: Floats, b: Floats) -> Floats:
    """(N, M) the area that each box of `a` shares with each box of `b`."""
    low = np.maximum(a[:, None, :2], b[:, :2])
    high = np.minimum((a[:, :2] + a[:, 2:])[:, None], b[:, :2] + b[:, 2:])
    sides: Floats = np.maximum(high - low, 0)
    return sides[..., 0] * sides[..., 1]


def ious(a: Floats, b: Floats) -> Floats:
    """(N, M) intersection over union."""
    shared = intersections(a, b)
    return shared / np.maximum(areas(a)[:, None] + areas(b) - shared, 1e-9)


def nested_shares(a: Floats, b: Floats) -> Floats:
    """(N, M) intersection over the smaller area: 1 if either box lies within the other."""
    return intersections(a, b) / np.maximum(np.minimum.outer(areas(a), areas(b)), 1e-9)


def assign(cost: Floats, allowed: Bools) -> tuple[Ints, Ints]:
    """Rows and columns of the cheapest one-to-one pairing that has the most allowed pairs."""
    rows, columns = linear_sum_assignment(np.where(allowed, cost, 1e6))
    kept = allowed[rows, columns]
    return rows[kept], columns[kept]
