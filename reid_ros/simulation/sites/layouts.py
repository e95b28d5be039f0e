"""Random layouts: the routes that road users follow, and where others stand. Places are complex."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reid_ros.labels import BICYCLE, CAR, PEDESTRIAN

Points = NDArray[np.complex128]
_ARM_M = 130.0


@dataclass(frozen=True)
class Route:
    points: Points
    """A metre apart."""
    speed_mps: float
    headway_s: float
    label: int = CAR
    """CAR stands for all motor vehicles."""
    stop_m: float = np.inf
    """Where its traffic light is."""
    green: tuple[float, float] = (0.0, 1.0)
    """When that turns green and red, in shares of the cycle."""
    lane_change_m: float = 0.0
    """To the left, where there is another lane."""


@dataclass
class Layout:
    routes: list[Route] = field(default_factory=list)
    standing: list[tuple[complex, float, int]] = field(default_factory=list)
    """Each one's place, heading and label."""
    sights: list[complex] = field(default_factory=lambda: [0j])
    """What cameras look at."""
    reach_m: float = 45.0
    """From how far, usually."""


def random_layout(rng: np.random.Generator) -> Layout:
    kinds: list[Callable[[np.random.Generator], Layout]] = [
        _junction,
        _roundabout,
        _road,
        _car_park,
    ]
    return kinds[rng.choice(len(kinds), p=(0.37, 0.13, 0.42, 0.08))](rng)


def _path(*parts: Any) -> Points:
    points = np.concatenate([np.atleast_1d(part) for part in parts]).astype(complex)
    travelled = np.append(0, np.cumsum(np.abs(np.diff(points))))
    return np.asarray(np.interp(np.arange(0, travelled[-1]), travelled, points))


def _bend(start: complex, way_in: complex, end: complex, way_out: complex) -> Points:
    t, reach = np.linspace(0, 1, 24), abs(end - start) * 0.4
    handles = 3 * t * (1 - t) * ((1 - t) * (start + reach * way_in) + t * (end - reach * way_out))
    return np.asarray((1 - t) ** 3 * start + handles + t**3 * end)


def _beside(points: Points, left_m: float) -> Points:
    ways = np.gradient(points)
    return _path(points + 1j * left_m * ways / np.abs(ways))


def _headway_s(rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(np.log(1.5), np.log(25))))


def _junction(rng: np.random.Generator) -> Layout:
    arms = np.exp(1j * (np.arange(4) * np.pi / 2 + np.tile(rng.normal(0, 0.2, 2), 2)))[
        : rng.choice((3, 4, 4))
    ]
    lanes, lane_m, hand = int(rng.integers(1, 4)), rng.uniform(2.9, 3.8), rng.choice((-1, 1))
    speed, headway_s, stop = rng.uniform(7, 24), _headway_s(rng) * lanes**0.5, lanes * lane_m + 6
    layout, main_share = Layout(), rng.uniform(0.3, 0.8)
    for index, arm in enumerate(arms):
        for lane in range(lanes):
            turns = lanes == 1 or lane != lanes // 2
            out = arms[
                (index + (rng.integers(1, len(arms)) if turns and rng.random() < 0.6 else 2))
                % len(arms)
            ]
            aside = 1j * hand * (0.4 + (lane + 0.5) * lane_m)
            start, end = arm * (stop + aside), out * (stop - aside)
            points = _path(start + _ARM_M * arm, _bend(start, -arm, end, out), end + _ARM_M * out)
            green = (main_share + 0.05, 0.95) if index % 2 else (0.0, main_share - 0.05)
            layout.routes.append(
                Route(points, speed, headway_s * rng.uniform(0.7, 2), CAR, _ARM_M, green)
            )
    if rng.random() < 0.3:
        layout.sights += [arm * rng.uniform(15, 80) for arm in arms]
    for arm in arms[: rng.choice((0, 0, 0, 1, 2))]:
        _add_pavement(layout, _path(arm * (stop - 2 - 25j), arm * (stop - 2 + 25j)), rng)
    return layout


def _roundabout(rng: np.random.Generator) -> Layout:
    radius, layout, headway_s = rng.uniform(9, 24), Layout(reach_m=35), 1.5 * _headway_s(rng)
    angles, hand, speed = (
        np.arange(4) * np.pi / 2 + rng.normal(0, 0.12, 4),
        rng.choice((-1, 1)),
        rng.uniform(7, 15),
    )
    for lane in range(rng.integers(1, 3)):
        for index, angle in enumerate(angles):
            exit_angle = angles[(index + rng.integers(1, 4)) % 4]
            arc = np.exp(
                1j * (angle + np.linspace(0.55, (exit_angle - angle) % (2 * np.pi) - 0.55, 40))
            )
            arm, out, aside = np.exp(1j * angle), np.exp(1j * exit_angle), 1j * (2.5 + 3.5 * lane)
            ring, start, end = (
                (radius + 4 * lane) * arc,
                arm * (radius + 14 + aside),
                out * (radius + 14 - aside),
            )
            entry, leaving = (
                _bend(start, -arm, ring[0], 1j * arc[0]),
                _bend(ring[-1], 1j * arc[-1], end, out),
            )
            points = _path(start + _ARM_M * arm, entry, ring, leaving, end + _ARM_M * out)
            green = (index / 4, index / 4 + rng.uniform(0.5, 1))
            mirrored = points.real + 1j * hand * points.imag
            layout.routes.append(Route(mirrored, speed, headway_s, CAR, _ARM_M + 4, green))
    layout.sights += list(radius * np.exp(1j * angles))
    return layout


def _road(rng: np.random.Generator) -> Layout:
    """From a lane with people and parked cars to a motorway. Its cameras may be far apart."""
    fast, spread_m = rng.random() < 0.35, rng.choice((0, 20, 50, 130))
    speed, lanes = (
        rng.uniform(20, 44) if fast else rng.uniform(4, 19),
        int(rng.integers(1, 5 if fast else 3)),
    )
    along = np.arange(-_ARM_M - spread_m, _ARM_M + spread_m)
    middle = np.cumsum(np.exp(1j * along * rng.normal(0, 0.002) * rng.integers(2)))
    middle -= middle[len(middle) // 2]
    layout = Layout(
        sights=list(middle[(len(middle) / 2 + np.linspace(-1, 1, 7) * spread_m).astype(int)])
    )
    lane_m, median_m, hand = rng.uniform(2.9, 3.8), rng.choice((0, 0, 1, 3)), rng.choice((-1, 1))
    headway_s, stop_m = (
        _headway_s(rng),
        np.inf if fast or rng.random() < 0.55 else len(middle) / 2 + 15,
    )
    for way in (middle, middle[::-1])[: rng.choice((1, 2, 2))]:
        for lane in range(lanes):
            points = _beside(way, hand * (median_m + (lane + 0.5) * lane_m))
            other_m = hand * lane_m * (1 if lane == 0 else -1) * (lanes > 1)
            pace = speed * (1 - rng.uniform(0, 0.1) * lane)
            layout.routes.append(
                Route(points, pace, headway_s, CAR, stop_m, (0, rng.uniform(0.3, 0.7)), other_m)
            )
        kerb_m = median_m + lanes * lane_m
        near = way[len(way) // 2 - 60 : len(way) // 2 + 60]
        if not fast and rng.random() < 0.25:
            layout.routes.append(
                Route(_beside(way, hand * (kerb_m + 0.5)), 5, _headway_s(rng) * 2, BICYCLE)
            )
        if not fast and rng.random() < 0.25:
            kerb, filled = _beside(near, hand * (kerb_m + 2.2)), rng.uniform(0.1, 1)
            spots = [at for at in range(0, len(kerb) - 1, 6) if rng.random() < filled]
            layout.standing += [
                (kerb[at], float(np.angle(kerb[at + 1] - kerb[at])), CAR) for at in spots
            ]
        if not fast and rng.random() < 0.3:
            _add_pavement(layout, _beside(near[30:-30], hand * (kerb_m + rng.uniform(2, 5))), rng)
    return layout


def _car_park(rng: np.random.Generator) -> Layout:
    layout, bays, filled = Layout(), int(rng.integers(6, 26)), rng.uniform(0.35, 1.1)
    aisles, bay_m, slant = int(rng.integers(1, 4)), rng.uniform(2.3, 2.9), rng.choice((0, 0, 0.5))
    for aisle in range(aisles):
        y = 17j * (aisle - (aisles - 1) / 2)
        for side in (-5.7j, 5.7j):
            places = (np.arange(bays) - bays / 2) * bay_m / np.cos(slant) + y + side
            places += rng.normal(0, 0.12, bays) + 1j * rng.normal(0, 0.3, bays)
            heading = np.pi / 2 + slant
            layout.standing += [
                (at, heading + rng.normal(0, 0.04), CAR) for at in places if rng.random() < filled
            ]
        ends = np.array([y - 70, y + 70])[:: rng.choice((-1, 1))]
        layout.routes.append(Route(_path(ends), rng.uniform(2, 6), rng.uniform(8, 60)))
    return layout


def _add_pavement(layout: Layout, points: Points, rng: np.random.Generator) -> None:
    headway_s = 1.5 * _headway_s(rng)
    for way in (points, points[::-1]):
        layout.routes.append(
            Route(_beside(way, rng.uniform(0.3, 0.8)), 1.35, headway_s, PEDESTRIAN)
        )
    for at in rng.choice(points, rng.integers(3)):
        layout.standing.append((at + 1.6 * np.exp(2j * np.pi * rng.random()), 0.0, PEDESTRIAN))
