"""What to simulate."""

import math
from dataclasses import dataclass

from reid_ros.errors import InputError

_RANGES = {
    "seed": (0, math.inf),
    "fixed_cameras": (0, 64),
    "moving_cameras": (0, 64),
    "vehicles": (1, 400),
    "twin_share": (0, 1),
    "seconds": (0.1, 1e6),
    "rate_hz": (0.1, 100),
    "width": (64, 4096),
    "height": (64, 4096),
    "pose_noise_m": (0, 100),
    "slope": (-0.3, 0.3),
}


@dataclass(frozen=True)
class Scenario:
    seed: int = 0
    fixed_cameras: int = 3
    moving_cameras: int = 1
    vehicles: int = 12
    """About how many are on the road at once."""
    twin_share: float = 0.2
    """The share of them that have a double, which differs only behind the glass."""
    seconds: float = 10.0
    rate_hz: float = 5.0
    width: int = 1280
    height: int = 720
    pose_noise_m: float = 0.0
    """The root mean square of the slowly drifting error in moving cameras' published positions."""
    slope: float = 0.0
    """The ground's rise per metre to the east."""

    def __post_init__(self) -> None:
        for name, (low, high) in _RANGES.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise InputError(f"{name} is {value}, but must be from {low} to {high}.")
        if not self.fixed_cameras + self.moving_cameras:
            raise InputError("the scenario has no camera. Give it a fixed or a moving one.")
        if 2 * self.moving_cameras > self.vehicles:
            raise InputError(
                f"{self.moving_cameras} moving cameras need at least {2 * self.moving_cameras} "
                f"vehicles, and the scenario has {self.vehicles}."
            )

    @property
    def frames(self) -> int:
        """How many images each camera takes."""
        return max(1, round(self.seconds * self.rate_hz))

    @property
    def images(self) -> int:
        return self.frames * (self.fixed_cameras + self.moving_cameras)
