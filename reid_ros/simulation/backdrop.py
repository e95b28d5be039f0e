"""The empty site as a camera sees it: the ground from a plan, and a far skyline."""

import cv2
import numpy as np

from reid_ros.cameras.lens import Lens
from reid_ros.cameras.pose import Pose
from reid_ros.core.arrays import Floats32, Pixels
from reid_ros.simulation.road import LANE_M, MEDIAN_M, Road

_PLAN_PX = 3072
_GRASS, _PAVEMENT, _ASPHALT = (72, 116, 92), (158, 163, 166), (106, 103, 101)
_WHITE, _YELLOW = (215, 215, 215), (70, 180, 205)
_SKYLINE_PX_PER_RAD = 600
_SKYLINE_ROWS = 400
# Beyond this distance the ground comes from a coarser plan, or its markings would flicker.
_SHARP_M, _COARSENESS = 40, 4


class Backdrop:
    def __init__(self, road: Road, rng: np.random.Generator) -> None:
        self._half_m = road.reach_m + 50
        self._plan = self._draw_plan(road, rng)
        self._coarse_plan = cv2.resize(
            self._plan, (_PLAN_PX // _COARSENESS,) * 2, interpolation=cv2.INTER_AREA
        )
        self._skyline = _draw_skyline(rng)

    def view(self, lens: Lens, camera: Pose, width: int, height: int) -> Pixels:
        """For a pinhole that doesn't roll."""
        picture = np.empty((height, width, 3), np.uint8)
        to_rays = camera.rotation @ np.linalg.inv(lens.k)
        middle = to_rays @ np.array([[width / 2] * height, range(height), [1] * height])
        dips = -middle[2] / np.hypot(middle[0], middle[1])
        x, y, z = camera.translation
        horizon, sharp = np.searchsorted(dips, (0.002, z / _SHARP_M)).tolist()
        to_ground = np.array([[-z, 0, x], [0, -z, y], [0, 0, 1]]) @ to_rays
        for plan, top, bottom in ((self._coarse_plan, horizon, sharp), (self._plan, sharp, height)):
            if bottom > top:
                half = len(plan) / 2
                scale = half / self._half_m
                to_plan = np.array([[scale, 0, half - 0.5], [0, scale, half - 0.5], [0, 0, 1]])
                picture[top:bottom] = cv2.warpPerspective(
                    plan,
                    to_plan @ to_ground @ np.array([[1, 0, 0], [0, 1, top], [0, 0, 1]]),
                    (width, bottom - top),
                    flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
                    borderMode=cv2.BORDER_REPLICATE,
                )
        if horizon:
            sideways = (np.arange(width) - lens.k[0, 2]) / lens.k[0, 0]
            bearings = np.arctan2(middle[1, 0], middle[0, 0]) - np.arctan(sideways)
            columns = (bearings % (2 * np.pi) * _SKYLINE_PX_PER_RAD).astype(int)
            rows = (_SKYLINE_ROWS - 1 + dips[:horizon] * _SKYLINE_PX_PER_RAD).astype(int)
            strip = self._skyline.take(rows, axis=0, mode="clip")
            picture[:horizon] = strip.take(columns, axis=1, mode="wrap")
        return picture

    def _draw_plan(self, road: Road, rng: np.random.Generator) -> Pixels:
        plan = np.empty((_PLAN_PX, _PLAN_PX, 3), np.uint8)
        cv2.rectangle(plan, (0, 0), (_PLAN_PX, _PLAN_PX), _GRASS, cv2.FILLED)

        def fill(corners: list[complex], colour: tuple[int, int, int]) -> None:
            for arm in range(4):
                points = np.array(corners) * 1j**arm * (_PLAN_PX / 2 / self._half_m)
                pixels = np.column_stack([points.real, points.imag]) + _PLAN_PX / 2 - 0.5
                cv2.fillConvexPoly(plan, (pixels * 16).astype(np.int32), colour, cv2.LINE_AA, 4)

        def strip(
            x0: float, x1: float, y: float, half: float, colour: tuple[int, int, int]
        ) -> None:
            ends = ((x0, -half), (x1, -half), (x1, half), (x0, half))
            fill([complex(x, y + dy) for x, dy in ends], colour)

        far, half, stop = -self._half_m, road.half_width_m, road.stop_line_m
        for margin, colour in ((3.0, _PAVEMENT), (0.4, _ASPHALT)):
            strip(far, 0, 0, half + margin, colour)
            fill([0, complex(-stop, -half - margin), complex(-half - margin, -stop)], colour)
        for side in (-1, 1):
            strip(far, -stop, side * 0.2, 0.05, _YELLOW)
            strip(far, -stop, side * half, 0.05, _WHITE)
            for lane in range(1, road.lanes):
                for x in np.arange(-stop, far, -8.0).tolist():
                    strip(x - 3, x, side * (MEDIAN_M / 2 + lane * LANE_M), 0.05, _WHITE)
        strip(-stop, 0.35 - stop, -half / 2, half / 2, _WHITE)
        for y in np.arange(0.6 - half, half, 1.1).tolist():
            strip(1.2 - stop, 3.8 - stop, y, 0.22, _WHITE)
        grain = _mottle(rng, 512, ((8, 2.5), (64, 1.5), (512, 3.0)))
        wear = np.tile((grain + 20).clip(0, 40).astype(np.uint8), (_PLAN_PX // 512,) * 2)
        return np.asarray(cv2.add(plan - np.uint8(20), cv2.cvtColor(wear, cv2.COLOR_GRAY2BGR)))


def _mottle(
    rng: np.random.Generator, size: int, octaves: tuple[tuple[int, float], ...]
) -> Floats32:
    """A square of noise that tiles, from each octave's cells across and strength."""
    total = np.zeros((size, size), np.float32)
    for cells, strength in octaves:
        noise = np.pad(rng.normal(0, strength, (cells, cells)).astype(np.float32), 1, "wrap")
        cell = size // cells
        total += cv2.resize(noise, None, fx=cell, fy=cell)[cell:-cell, cell:-cell]
    return total


def _draw_skyline(rng: np.random.Generator) -> Pixels:
    width, ground = round(2 * np.pi * _SKYLINE_PX_PER_RAD), _SKYLINE_ROWS
    sky = np.linspace((222, 170, 120), (240, 228, 215), ground).astype(np.uint8)
    skyline = np.repeat(sky[:, None], width, axis=1)
    for left in rng.integers(0, width - 130, 45).tolist():
        right, top = left + int(rng.integers(50, 130)), ground - int(rng.integers(35, 120))
        wall = rng.uniform(120, 200) + rng.uniform(-15, 15, 3)
        skyline[top:, left:right] = wall
        for y in range(top + 6, ground - 8, 12):
            for x in range(left + 5, right - 8, 11):
                skyline[y : y + 6, x : x + 6] = wall * 0.55
    for x in rng.integers(0, width, 260).tolist():
        for dx, dy, radius in rng.integers((-14, 0, 3), (15, 34, 9), (24, 3)).tolist():
            leaves = np.multiply((58, 92, 66), rng.uniform(0.6, 1.3)).tolist()
            cv2.circle(skyline, (x + dx, ground - dy), radius, leaves, cv2.FILLED)
    return np.asarray(cv2.GaussianBlur(skyline, (3, 3), 0))
