"""What a search compares, and what it finds."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reid_ros.core.arrays import Pixels


@dataclass(frozen=True)
class RunVehicle:
    id: int
    label: str
    first_s: float
    last_s: float
    cameras: tuple[str, ...]
    """In the order in which they first saw it."""


@dataclass(frozen=True)
class RunImage:
    camera: str
    stamp_ns: int
    time_s: float
    """Since the run began."""


@dataclass(frozen=True, eq=False)
class Crop:
    """One view of one vehicle."""

    owner: Path | RunVehicle
    """What is found, if this is the best of its crops."""
    pixels: Callable[[], Pixels]
    """A gallery's pictures needn't fit in memory."""
    image: RunImage | None = None


@dataclass(frozen=True)
class Match:
    crop: Crop
    probability: float


Matches = dict[Crop, list[Match]]
"""For each query, best first."""
