"""What perception tells fusion about one image. It holds no pixels, and stands alone."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Bools, Floats, Floats32, Ints
from reid_ros.core.table import Table

NO_STAMP = -1
EVEN_SCORE = 0.5
"""Of a detector that states none."""


def score_at(log_odds: float, even_score: float) -> float:
    """The score at which a detector's box is a road user with these log-odds."""
    return 1 / (1 + (1 / even_score - 1) * math.exp(-log_odds))


@dataclass(frozen=True)
class Detections(Table):
    boxes: Floats
    """(N, 4) x, y, width and height."""
    scores: Floats
    labels: Ints
    """Indices into LABELS."""


@dataclass(frozen=True)
class Descriptors:
    """One row per box, in int8 to fit a radio link."""

    model: str
    """The hash of the model that made them."""
    values: NDArray[np.int8]
    scales: Floats32
    stamps_ns: Ints
    """Of the image that each was made from. NO_STAMP where a box has none."""

    @staticmethod
    def none(count: int) -> "Descriptors":
        return Descriptors.of("", np.zeros((count, 0), np.float32), np.full(count, NO_STAMP))

    @staticmethod
    def of(model: str, vectors: Floats32, stamps_ns: Ints) -> "Descriptors":
        scales = np.abs(vectors).max(axis=1, initial=1e-12) / np.float32(127)
        values = np.round(vectors / scales[:, None]).astype(np.int8)
        return Descriptors(model, values, scales, stamps_ns)

    def vectors(self, rows: Bools | Ints) -> Floats32:
        vectors: Floats32 = self.values[rows] * self.scales[rows, None]
        return vectors


@dataclass(frozen=True)
class CameraReport:
    camera: str
    stamp_ns: int
    run_id: int
    """Differs each time that the sender starts. Track ids hold within one run."""
    sequence: int
    geometry: CameraGeometry
    detections: Detections
    even_score: float
    """The score at which this detector's box is as likely a vehicle as not."""
    track_ids: Ints
    truncated: Bools
    """(N, 4) whether the image's border cuts the left, top, right and bottom edge."""
    viewpoints: Ints
    """Indices into VIEWPOINTS, of the crop that the windshield was looked for in."""
    coarse: Descriptors
    fine: Descriptors
