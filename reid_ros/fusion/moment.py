"""Fusion's result: the merged list at one time."""

from dataclasses import dataclass

from reid_ros.core.arrays import Bools, Floats, Ints, Records
from reid_ros.core.table import Table


@dataclass(frozen=True)
class MergedVehicles(Table):
    ids: Ints
    labels: Ints
    existence: Floats
    states: Floats
    """(N, 4) x, y, vx and vy of the centre, in the map. NaN where no calibration is known."""
    covariances: Floats
    """(N, 4, 4)"""
    headings: Floats
    """Radians from east towards north."""
    heading_variances: Floats
    sizes: Floats
    """(N, 3) length, width and height."""
    ground_heights: Floats
    last_seen_ns: Ints
    carries_camera: Bools


@dataclass(frozen=True)
class Observations(Table):
    """The detections behind the vehicles. Each stands in one moment only."""

    vehicle_ids: Ints
    cameras: Ints
    """Indices into the moment's `cameras`."""
    stamps_ns: Ints
    track_ids: Ints
    boxes: Floats
    scores: Floats
    labels: Ints
    match_probabilities: Floats
    evidence: Floats
    """(N, 3) the parts of those probabilities' log-odds: position, the Siamese score and C2F."""


@dataclass(frozen=True)
class Record:
    """What hindsight needs of a moment, the tracks that were not listed included."""

    origin_ns: int
    """Of the boxes' times."""
    mapped: bool
    """Whether positions are in the user's map."""
    vehicles: MergedVehicles
    serials: Ints
    """Of those tracks."""
    observations: Observations
    boxes: Records
    """One for each observation, and then the cameras' own vehicles."""
    verdicts: Records
    """One for each of the boxes."""
    merges: Records


@dataclass(frozen=True)
class Moment:
    stamp_ns: int
    cameras: tuple[str, ...]
    """The live ones, so that blind differs from empty."""
    vehicles: MergedVehicles
    observations: Observations
    absorbed: dict[int, tuple[int, ...]]
    """For a vehicle's id, the ids that were listed before they were merged into it."""
    record: Record | None = None
    """Messages don't carry it."""
