"""Where the cameras are: on poles around the junction and along its arms, and on cars' roofs."""

from dataclasses import dataclass

import numpy as np

from reid_ros.cameras.lens import Lens
from reid_ros.cameras.pose import Pose
from reid_ros.simulation.placement import looking, pinhole, upright
from reid_ros.simulation.road import Road
from reid_ros.simulation.scenario import Scenario

_CORNERS = ("southwest", "northeast", "southeast", "northwest")
_QUARTER_TURNS = (0, 2, 1, 3)


@dataclass(frozen=True)
class Camera:
    name: str
    lens: Lens
    mount: Pose
    """The optical frame on its carrier, or on the level ground's frame."""
    phase_s: float
    carrier: str = ""


def place_cameras(scenario: Scenario, road: Road) -> list[Camera]:
    """The fixed cameras, and then the moving ones."""
    rng = np.random.default_rng([scenario.seed, 1])
    cameras = []
    for index in range(scenario.fixed_cameras + scenario.moving_cameras):
        phase_s = rng.uniform(0, 0.45) / scenario.rate_hz
        lens = pinhole(scenario.width, scenario.height, scenario.width * rng.uniform(0.62, 0.72))
        if index < scenario.fixed_cameras:
            name = _CORNERS[index] if index < 4 else f"pole{index + 1}"
            cameras.append(Camera(name, lens, _pole(index, scenario, road, rng), phase_s))
        else:
            carrier = f"car{index - scenario.fixed_cameras + 1}"
            mount = looking(np.array([0.6, 0, 2.1]), np.array([30, 0, 0.8]))
            cameras.append(Camera(f"{carrier}/front", lens, mount, phase_s, carrier))
    return cameras


def _pole(index: int, scenario: Scenario, road: Road, rng: np.random.Generator) -> Pose:
    ring, kerb = index // 4, road.half_width_m + 3
    if ring == 0:
        position, target = (-kerb - 7, -kerb - 4), (-2.0, -2.0)
    else:
        along = road.stop_line_m + road.arm_m * ring / ((scenario.fixed_cameras + 3) // 4)
        position, target = (-along - 12, kerb * (-1) ** ring), (10 - along, 0.0)
    pose = looking(
        np.array([*position, rng.uniform(6, 8)]), np.array([*(target + rng.normal(0, 1, 2)), 0])
    )
    return upright(0, 0, _QUARTER_TURNS[index % 4] * np.pi / 2) @ pose
