"""Vehicles: one row for each group of camera tracks, kept for a while after its last is gone."""

from dataclasses import dataclass

import numpy as np

from reid_ros.arrays import Bools, Floats, Ints
from reid_ros.fusion.localization import USUAL_SIZES
from reid_ros.labels import LABELS
from reid_ros.table import Table

UNKNOWN_HEADING_VARIANCE = 3.0
AXES = 8
"""How many headings, over half a circle, are tried for a standing vehicle."""
WINDSHIELDS = 2
"""The front's and the back's, in the order of VIEWPOINTS."""


@dataclass
class Vehicles(Table):
    serials: Ints
    """Rising, and never reused."""
    ids: Ints
    """0 until the vehicle is first listed."""
    first_s: Floats
    last_s: Floats
    states: Floats
    """(N, 4) x, y, vx and vy at the latest moment. NaN until a calibrated camera sees it."""
    covariances: Floats
    starts: Floats
    """(N, 2) where it was first located."""
    moved: Bools
    driven: Bools
    """Whether its velocity has ever told its heading."""
    axis_costs: Floats
    headings: Floats
    heading_variances: Floats
    sizes: Floats
    size_weights: Floats
    votes: Floats
    """(N, labels)"""
    existence: Floats
    """Log-odds."""
    look_sums: Floats
    """(N, D) the coarse descriptors of the tracks that have ended."""
    look_counts: Floats
    windshields: Floats
    """(N, WINDSHIELDS, F) of the tracks that have ended. NaN where there is none."""

    @staticmethod
    def started(serials: Ints, labels: Ints, now_s: float, widths: tuple[int, int]) -> "Vehicles":
        count = len(serials)
        return Vehicles(
            serials=serials,
            ids=np.zeros(count, np.int64),
            first_s=np.full(count, now_s),
            last_s=np.full(count, now_s),
            states=np.full((count, 4), np.nan),
            covariances=np.full((count, 4, 4), np.nan),
            starts=np.full((count, 2), np.nan),
            moved=np.zeros(count, bool),
            driven=np.zeros(count, bool),
            axis_costs=np.zeros((count, AXES)),
            headings=np.zeros(count),
            heading_variances=np.full(count, UNKNOWN_HEADING_VARIANCE),
            sizes=USUAL_SIZES[labels],
            size_weights=np.zeros(count),
            votes=0.01 * np.eye(len(LABELS))[labels],
            existence=np.zeros(count),
            look_sums=np.zeros((count, widths[0])),
            look_counts=np.zeros(count),
            windshields=np.full((count, WINDSHIELDS, widths[1]), np.nan),
        )

    @property
    def located(self) -> Bools:
        return ~np.isnan(self.states[:, 0])

    @property
    def labels(self) -> Ints:
        labels: Ints = self.votes.argmax(axis=1)
        return labels
