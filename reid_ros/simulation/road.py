"""The crossroads: four arms of equal lanes, with traffic on the right."""

from dataclasses import dataclass

import numpy as np

from reid_ros.core.arrays import Floats, Ints

LANE_M = 3.5
MEDIAN_M = 1.2
LEFT, STRAIGHT, RIGHT = 1, 0, -1


@dataclass(frozen=True)
class Road:
    """Arm 0 comes from the west, and the others follow anticlockwise. Lane 0 is the inner one."""

    lanes: int
    """In each direction."""
    arm_m: float
    """From the stop line to the arm's end."""

    @staticmethod
    def holding(vehicles: int) -> "Road":
        lanes = 2 if vehicles <= 30 else 3
        return Road(lanes, max(32.0, 2.2 * vehicles / lanes))

    @property
    def half_width_m(self) -> float:
        return MEDIAN_M / 2 + self.lanes * LANE_M

    @property
    def stop_line_m(self) -> float:
        """From the centre."""
        return self.half_width_m + 6

    @property
    def reach_m(self) -> float:
        return self.stop_line_m + self.arm_m

    def offsets_m(self, lanes: Ints) -> Floats:
        return MEDIAN_M / 2 + (lanes + 0.5) * LANE_M

    def crossings_m(self, lanes: Ints, turns: Ints) -> Floats:
        """The length of each route between the stop lines."""
        radii = self.stop_line_m + turns * self.offsets_m(lanes)
        return np.where(turns == STRAIGHT, 2 * self.stop_line_m, radii * np.pi / 2)

    def places(self, arms: Ints, lanes: Ints, turns: Ints, travelled_m: Floats) -> Floats:
        """(N, 3) x, y and heading, `travelled_m` past the stop line.

        Before the arm's end comes the U-turn from the lane that leaves by the same arm.
        """
        offsets, crossings = self.offsets_m(lanes), self.crossings_m(lanes, turns)
        inside = travelled_m.clip(0, crossings)
        heading = turns * inside / crossings * np.pi / 2
        chord = inside * np.sinc(heading / 2 / np.pi) * np.exp(0.5j * heading)
        before = travelled_m.clip(-self.arm_m, 0)
        after = np.maximum(travelled_m - crossings, 0) * np.exp(1j * heading)
        u_turn = np.minimum(travelled_m + self.arm_m, 0) / offsets
        points = before - self.stop_line_m + chord + after - 1j * offsets * np.exp(1j * u_turn)
        points = points * np.exp(0.5j * np.pi * arms)
        return np.column_stack([points.real, points.imag, heading + u_turn + arms * np.pi / 2])
