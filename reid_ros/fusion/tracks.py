"""Camera tracks: one row for each thing that one camera follows, with its newest sighting."""

from dataclasses import dataclass

import numpy as np

from reid_ros.arrays import Bools, Floats, Ints
from reid_ros.labels import UNKNOWN_VIEWPOINT
from reid_ros.report import NO_STAMP
from reid_ros.table import Table


@dataclass
class Tracks(Table):
    serials: Ints
    """Rising, and never reused."""
    cameras: Ints
    carriers: Bools
    """Whether the track is no box, but the vehicle under the camera."""
    owners: Ints
    """The row of each track's vehicle."""
    first_s: Floats
    last_s: Floats
    weights: Floats
    """What this moment's sighting counts as evidence: 1 if the first, 0 if there is none."""
    current: Bools
    """Whether the track is in its camera's newest image, and the camera is live."""
    positions: Floats
    """(N, 2) at `last_s`. NaN for an uncalibrated camera."""
    covariances: Floats
    lifts: Floats
    """(N, 2) how far each position would move if the ground were a metre higher."""
    scores: Floats
    """The running mean of the sightings' log-odds of showing a vehicle."""
    evidence: Floats
    """(N, 3) that it shows its vehicle: of position, the Siamese score and C2F."""
    described_ns: Ints
    look_sums: Floats
    """(N, D) the sum of the coarse descriptors, each counted once."""
    look_counts: Floats
    viewpoints: Ints
    """Of the windshield, if the track has one."""
    windshields: Floats

    @staticmethod
    def started(serials: Ints, cameras: Ints, times_s: Floats, widths: tuple[int, int]) -> "Tracks":
        count = len(serials)
        return Tracks(
            serials=serials,
            cameras=cameras,
            carriers=np.zeros(count, bool),
            owners=np.full(count, -1),
            first_s=times_s,
            last_s=np.full(count, -np.inf),
            weights=np.zeros(count),
            current=np.ones(count, bool),
            positions=np.full((count, 2), np.nan),
            covariances=np.full((count, 2, 2), np.nan),
            lifts=np.zeros((count, 2)),
            scores=np.zeros(count),
            evidence=np.zeros((count, 3)),
            described_ns=np.full(count, NO_STAMP),
            look_sums=np.zeros((count, widths[0])),
            look_counts=np.zeros(count),
            viewpoints=np.full(count, UNKNOWN_VIEWPOINT),
            windshields=np.zeros((count, widths[1])),
        )

    @property
    def located(self) -> Bools:
        return ~np.isnan(self.positions[:, 0])

    @property
    def widths(self) -> tuple[int, int]:
        return self.look_sums.shape[1], self.windshields.shape[1]
