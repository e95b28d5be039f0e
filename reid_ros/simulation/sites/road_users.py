"""The road users of a layout, and where each is at any time."""

from dataclasses import dataclass

import numpy as np

from reid_ros.core.arrays import Bools, Floats, Ints
from reid_ros.core.table import Table
from reid_ros.labels import BICYCLE, BUS, CAR, MOTORCYCLE, PEDESTRIAN, TRUCK
from reid_ros.simulation.sites.layouts import Layout, Points, Route

_STEP_S, _WARM_UP_S = 0.25, 20.0
_SIDEWAYS_MPS2 = 2.5
# The label, and the least and the greatest length, width and height.
_KINDS = (
    (CAR, (3.6, 1.6, 1.35), (5.1, 1.95, 1.8)),
    (CAR, (4.6, 1.85, 1.75), (6.0, 2.1, 2.5)),
    (TRUCK, (5.2, 1.9, 1.8), (6.2, 2.1, 2.1)),
    (TRUCK, (6.0, 2.1, 2.6), (11.0, 2.55, 3.8)),
    (TRUCK, (13.0, 2.4, 3.5), (21.0, 2.6, 4.3)),
    (BUS, (8.0, 2.3, 2.8), (15.0, 2.6, 4.3)),
    (MOTORCYCLE, (1.8, 0.65, 1.35), (2.4, 0.95, 1.75)),
    (PEDESTRIAN, (0.35, 0.4, 1.4), (0.75, 0.7, 1.95)),
    (BICYCLE, (1.6, 0.5, 1.5), (2.0, 0.7, 1.9)),
)
_MOTOR_SHARES = np.array([0.68, 0.1, 0.08, 0.04, 0.04, 0.03, 0.03])


@dataclass(frozen=True)
class RoadUsers(Table):
    labels: Ints
    sizes: Floats
    places: Points
    """(N, steps) NaN while one is not on its route."""
    ways: Points
    """(N, steps) of length 1."""

    def at(self, times_s: Floats) -> tuple[Points, Points]:
        """(times, N) places and ways."""
        steps = np.clip(times_s / _STEP_S, 0, self.places.shape[1] - 1.001)
        before, share = steps.astype(int), steps % 1
        places, ways = (
            a[:, before] * (1 - share) + a[:, before + 1] * share for a in (self.places, self.ways)
        )
        return places.T, ways.T


def populate(layout: Layout, seconds: float, rng: np.random.Generator) -> RoadUsers:
    steps = int(seconds / _STEP_S) + 2
    shares = rng.dirichlet(_MOTOR_SHARES * rng.choice((0, 3, 30, 30, 30)) + 0.25)
    places, headings, labels = np.array(layout.standing, complex).reshape(-1, 3).T
    kinds = _kinds(labels.real.astype(int), np.append(_MOTOR_SHARES[:3], [0] * 4), rng)
    still = (
        np.repeat(each[:, None], steps, axis=1) for each in (places, np.exp(1j * headings.real))
    )
    everyone = RoadUsers.joined(
        RoadUsers(*kinds, *still), _drive(layout.routes, shares, steps, rng)
    )
    everyone = everyone[np.flatnonzero(~np.isnan(everyone.places).all(axis=1))]
    everyone.extend(_companions(everyone, rng))
    return everyone[~_collides(everyone)]


def _companions(users: RoadUsers, rng: np.random.Generator) -> RoadUsers:
    """Others beside some of them, or just behind, who go the same way at nearly the same pace."""
    chosen = users[rng.random(len(users)) < rng.choice((0, 0.05, 0.2, 0.4))]
    count, times_s = len(chosen), _STEP_S * np.arange(users.places.shape[1])
    length, width = chosen.sizes[:, :1], chosen.sizes[:, 1:2]
    beside = rng.random((count, 1)) < 0.7
    drift = np.sin(times_s * rng.uniform(0, 0.4, (count, 1)) + rng.uniform(0, 7, (count, 1)))
    ahead = length * np.where(beside, rng.uniform(0, 1.2, (count, 1)) * drift, drift / 5 - 1.6)
    left = beside * rng.choice((-1, 1), (count, 1)) * width * rng.uniform(1.4, 2.1, (count, 1))
    sizes = chosen.sizes * rng.normal(1, 0.05, (count, 3))
    return RoadUsers(
        chosen.labels, sizes, chosen.places + (ahead + 1j * left) * chosen.ways, chosen.ways
    )


def _kinds(wanted: Ints, shares: Floats, rng: np.random.Generator) -> tuple[Ints, Floats]:
    kinds = rng.choice(len(shares), len(wanted), p=shares / shares.sum())
    kinds[wanted == PEDESTRIAN], kinds[wanted == BICYCLE] = len(_KINDS) - 2, len(_KINDS) - 1
    labels, least, most = (np.array(column)[kinds] for column in zip(*_KINDS, strict=True))
    return labels, least + (most - least) * (
        rng.random((len(kinds), 1)) + rng.random((len(kinds), 3))
    ) / 2


def _drive(routes: list[Route], shares: Floats, steps: int, rng: np.random.Generator) -> RoadUsers:
    """By the intelligent driver model (Treiber et al., 2000), in single file on each route."""
    lengths, total_s = (
        np.array([len(route.points) for route in routes]),
        _WARM_UP_S + steps * _STEP_S,
    )
    speeds, headways, stops = (
        np.array([getattr(r, n) for r in routes]) for n in ("speed_mps", "headway_s", "stop_m")
    )
    counts = ((lengths / speeds + total_s) / headways).astype(int) + 1
    of, firsts = np.repeat(np.arange(len(routes)), counts), np.cumsum(counts) - counts
    labels, sizes = _kinds(np.array([route.label for route in routes])[of], shares, rng)
    count, length, walks = len(of), sizes[:, 0], labels == PEDESTRIAN
    wanted = speeds[of] * rng.normal(1, np.where(labels >= PEDESTRIAN, 0.15, 0.07))
    spacing = np.cumsum(
        length + 1 + wanted * (0.8 + (headways[of] - 0.8) * rng.exponential(1, count))
    )
    travelled = (
        lengths[of]
        - spacing
        + spacing[firsts][of]
        - rng.random(len(routes))[of] * wanted * headways[of]
    )
    points = np.array(
        [np.pad(route.points, (0, lengths.max() - len(route.points)), "edge") for route in routes]
    )
    limits, greens = _speed_limits(points), np.array([route.green for route in routes])[of]
    speed, cycle_s, phase = wanted * 0.8, rng.uniform(20, 60), rng.random()
    pull, headway_s = rng.uniform(1.2, 3, count), rng.uniform(0.6, 1.4, count)
    standing_m, moods = np.where(walks, 0.4, rng.uniform(1, 3, count)), rng.random((3, count))
    history = []
    for step in range(-int(_WARM_UP_S / _STEP_S), steps):
        gap = np.roll(travelled - length / 2, 1) - travelled - length / 2
        gap[firsts], closing = np.inf, speed - np.roll(speed, 1)
        to_line = stops[of] - travelled - length / 2
        red = (step * _STEP_S / cycle_s + phase - greens[:, 0]) % 1 > greens[:, 1] - greens[:, 0]
        halts = red & (to_line > speed**2 / 10) & (to_line < gap)
        gap, closing = np.where(halts, to_line, gap), np.where(halts, speed, closing)
        mood = 1 + 0.3 * moods[0] ** 3 * np.sin(
            step * _STEP_S * (0.2 + 0.5 * moods[1]) + 7 * moods[2]
        )
        limit = np.minimum(
            wanted * mood, limits[of, travelled.clip(0, lengths[of] - 1).astype(int)]
        )
        safe = standing_m + np.maximum(
            speed * headway_s + speed * closing / (2 * np.sqrt(2.5 * pull)), 0
        )
        push = pull * (
            1 - np.minimum((speed / limit) ** 4, 2.5) - (safe / np.maximum(gap, 0.1)) ** 2
        )
        speed = np.maximum(speed + np.maximum(push, -7) * _STEP_S, 0)
        travelled = travelled + speed * _STEP_S
        history.append(travelled)
    along = np.array(history[-steps:]).T

    def on_route(metres: Floats) -> Points:
        metres = metres.clip(0, lengths[of, None] - 1.001)
        before, share = metres.astype(int), metres % 1
        return np.asarray(
            points[of[:, None], before] * (1 - share) + points[of[:, None], before + 1] * share
        )

    sway, change_at = (
        rng.normal(0, np.where(walks, 0.25, 0.22), (2, count)),
        rng.uniform(0, lengths[of]),
    )
    changes = np.array([route.lane_change_m for route in routes])[of] * (rng.random(count) < 0.15)

    def shifted(metres: Floats) -> Points:
        left = sway[0, :, None] + sway[1, :, None] * np.sin(
            metres / (4 * wanted[:, None]) + change_at[:, None]
        )
        left += (
            changes[:, None]
            * (1 + np.tanh((metres - change_at[:, None]) / (1.3 * wanted[:, None])))
            / 2
        )
        way = on_route(metres + 1) - on_route(metres - 1)
        return np.asarray(on_route(metres) + 1j * left * way / np.maximum(np.abs(way), 1e-9))

    nose, tail = (shifted(along + side * length[:, None]) for side in (0.35, -0.35))
    places = np.where((along > 1) & (along < lengths[of, None] - 2), (nose + tail) / 2, np.nan)
    return RoadUsers(labels, sizes, places, np.exp(1j * np.angle(nose - tail)))


def _speed_limits(points: Points) -> Floats:
    """(routes, metres) slow enough for each bend, and for braking before it."""
    ways = np.gradient(points, axis=1)
    bends = np.abs(np.angle(np.roll(ways, -2, axis=1) * np.roll(ways, 2, axis=1).conj())) / 4
    bends[:, :3] = bends[:, -3:] = 0
    braked = 2 * _SIDEWAYS_MPS2 * np.arange(points.shape[1])
    squares = (_SIDEWAYS_MPS2 / bends.clip(1e-4, 0.3) + braked)[:, ::-1]
    return np.asarray(np.sqrt(np.minimum.accumulate(squares, axis=1)[:, ::-1] - braked))


def _collides(users: RoadUsers) -> Bools:
    """Routes cross, and nobody gives way. Of two that would touch, the later one is left out."""
    touching = np.zeros((len(users), len(users)), bool)
    reach = (users.sizes[:, None, :2] + users.sizes[:, :2]) / 2
    for step in range(0, users.places.shape[1], 2):
        here = np.flatnonzero(~np.isnan(users.places[:, step]))
        places, cells = users.places[here, step], np.ix_(here, here)
        apart = (places - places[:, None]) * users.ways[here, step, None].conj()
        touching[cells] |= (np.abs(apart.real) < reach[cells][..., 0]) & (
            np.abs(apart.imag) < reach[cells][..., 1]
        )
    touching, dropped = touching | touching.T, np.zeros(len(users), bool)
    for row in range(len(users)):
        dropped[row] = (touching[row, :row] & ~dropped[:row]).any()
    return dropped
