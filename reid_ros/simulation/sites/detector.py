"""What some detector would report of a camera's images, with its misses and its false boxes."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit

from reid_ros.core.arrays import Floats, Ints
from reid_ros.core.table import Table
from reid_ros.labels import BUS, CAR, CLASSES, MOTORCYCLE, PEDESTRIAN, TRUCK
from reid_ros.simulation.sites.cameras import Camera
from reid_ros.simulation.sites.layouts import Points
from reid_ros.simulation.sites.road_users import RoadUsers

_CORNERS = np.array(list(product((-0.5, 0.5), (-0.5, 0.5))))
_PROBES = np.array(list(product(np.linspace(0.1, 0.9, 4), repeat=2)))
_ROOFS = np.array([kind.roof for kind in CLASSES])
_MISTAKEN_FOR = {
    CAR: TRUCK,
    TRUCK: CAR,
    BUS: TRUCK,
    MOTORCYCLE: len(CLASSES) - 1,
    len(CLASSES) - 1: MOTORCYCLE,
}


@dataclass(frozen=True)
class Habits:
    """Of one detector."""

    roughness: float
    """From 0, for boxes as clean as labels, to 1."""
    noise_share: float
    padding: float
    boxiness: float
    """At 1, it boxes a road user's whole cuboid."""
    guesses: float
    """How much of a hidden part it includes."""
    least_visible: float
    least_px: float
    blind_share: float
    """Of the road users, which one camera never sees, as if something stood in the way."""

    @staticmethod
    def random(rng: np.random.Generator) -> "Habits":
        return Habits(
            rng.choice((0.05, 0.3, 0.6, 1)),
            rng.uniform(0.004, 0.03),
            rng.choice((0, 0, 0, 0.03, 0.1)) + rng.normal(0, 0.01),
            rng.choice((0, 0, 0.3, 1)),
            rng.choice((0.2, 0.6, 1, 1)),
            rng.uniform(0.25, 0.7),
            rng.uniform(8, 28),
            rng.choice((0, 0, 0, 0.05, 0.2, 0.45)),
        )


@dataclass(frozen=True)
class Found(Table):
    images: Ints
    identities: Ints
    """Rows of the road users. A false box has a negative one, which lasts as long as it does."""
    edges: Floats
    """(N, 4) left, top, right and bottom."""
    scores: Floats
    labels: Ints


def detect(
    camera: Camera, users: RoadUsers, hills: Floats, habits: Habits, rng: np.random.Generator
) -> Found:
    """In the order of the images. `hills` has the ground's two slopes, and its bumps' height."""
    images, rows, whole, ranges = _projected(camera, users, hills, habits)
    size, rough = np.array(camera.size * 2), habits.roughness
    edges = whole.clip(0, size)
    inside = _sides(edges).prod(axis=1) / _sides(whole).prod(axis=1)
    shown = inside > rng.uniform(0.15, 0.6)
    images, rows, edges, ranges = images[shown], rows[shown], edges[shown], ranges[shown]
    visible, seen_edges = _visible(images, edges, ranges, size, rng)
    edges += (1 - habits.guesses) * (seen_edges - edges)

    # Each road user's errors in this camera change slowly.
    users_seen, columns = np.unique(rows, return_inverse=True)
    kept = np.exp(-np.median(np.diff(camera.times_s)) / rng.uniform(0.3, 2))
    shocks = rng.normal(0, 1, (len(camera.times_s), len(users_seen), 6))
    shocks[1:] *= np.sqrt(1 - kept**2)
    slow = lfilter([1], [1, -kept], shocks, axis=0)[images, columns]
    sides = np.tile(_sides(edges), 2)
    white = rng.standard_t(4 if rough > 0.5 else 12, edges.shape) * (
        0.6 + habits.noise_share * sides
    )
    edges += white + sides * (slow[:, :4] * (0.04 * rough + 0.06 * rough * (1 - visible[:, None])))
    edges += sides * habits.padding * (-1, -1, 1, 1)
    ease = np.minimum(
        (visible - habits.least_visible) * 10, 8 * np.log(sides[:, 1].clip(1) / habits.least_px)
    )
    ease = (
        np.minimum(ease, (rng.uniform(40, 140) - ranges) / rng.uniform(0.3, 4)).clip(max=4)
        + 2 * rough * slow[:, 4]
    )
    found = (ease > 0) & (rng.random(len(ease)) > rng.uniform(0, 0.04 + 0.06 * rough))
    found &= (rng.random(len(users)) >= habits.blind_share)[rows]
    labels = users.labels[rows]
    mistaken = slow[:, 5] > 3 - 1.8 * rough
    labels[mistaken] = [_MISTAKEN_FOR.get(label, label) for label in labels[mistaken].tolist()]
    scores = expit(rng.uniform(0.3, 1.2) * ease + rng.normal(2 - 2.5 * rough, 0.4, len(ease))).clip(
        0.3
    )
    real = Found(images, rows, edges, scores, labels)[found]
    every = Found.joined(real, *_false(real, len(camera.times_s), size, rough, rng))
    every.edges[:] = every.edges.clip(0, size)
    every = every[_sides(every.edges).min(axis=1) > 3]
    return every[np.argsort(every.images, kind="stable")]


def _sides(edges: Floats) -> Floats:
    return edges[:, 2:] - edges[:, :2]


def _projected(
    camera: Camera, users: RoadUsers, hills: Floats, habits: Habits
) -> tuple[Ints, Ints, Floats, Floats]:
    """The image, the road user, the box and the range of all that are ahead of the camera."""
    places, ways = users.at(camera.times_s)
    apart = places - (camera.origins[:, :1] + 1j * camera.origins[:, 1:2])
    facing = camera.rotations[:, 0, 2:] + 1j * camera.rotations[:, 1, 2:]
    ahead = ((apart * facing.conj()).real > 0.3 * np.abs(apart)) & (np.abs(apart) < 170)
    images, rows = np.nonzero(ahead & (np.arange(len(users)) != camera.carrier))
    sizes, roofs = users.sizes[rows], _ROOFS[users.labels[rows]]
    roofs = np.where(sizes[:, 2:] > 2.4, 1, roofs + habits.boxiness * (1 - roofs))
    shares = (
        np.stack([np.ones_like(roofs), np.ones_like(roofs), roofs], axis=1)[:, :, None] * _CORNERS
    )
    flat = (shares * sizes[:, None, None, :2]) @ (1, 1j) * ways[images, rows, None, None]
    flat += places[images, rows, None, None]

    def ground(at: Points) -> Floats:
        return np.asarray(
            hills[0] * at.real
            + hills[1] * at.imag
            + hills[2] * np.sin(at.real / 17 + 1) * np.sin(at.imag / 23 + 2)
        )

    origins = camera.origins[images]
    lift = ground(places[images, rows]) - ground(origins[:, 0] + 1j * origins[:, 1]) * (
        camera.carrier >= 0
    )
    heights = lift[:, None, None] + np.array([[0], [0.6], [1]]) * sizes[:, None, 2:] + 0 * flat.real
    points = np.stack([flat.real, flat.imag, heights], axis=3).reshape(len(rows), 12, 3)
    optical = (points - origins[:, None]) @ camera.rotations[images]
    pixels = camera.lens.pixels(optical)
    whole = np.hstack([pixels.min(axis=1), pixels.max(axis=1)])
    kept = (optical[..., 2].min(axis=1) > 0.5) & np.isfinite(whole).all(axis=1)
    return images[kept], rows[kept], whole[kept], np.abs(apart[images, rows])[kept]


def _visible(
    images: Ints, edges: Floats, ranges: Floats, size: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """The share of each box that nothing nearer covers, and the box of that part."""
    probes = edges[:, None, :2] + _PROBES * _sides(edges)[:, None]
    hidden = np.zeros(probes.shape[:2], bool)
    starts, ends = np.searchsorted(images, images), np.searchsorted(images, images, "right")
    a = np.repeat(np.arange(len(images)), ends - starts)
    b = np.arange(len(a)) - np.repeat(np.cumsum(ends - starts) - ends, ends - starts)
    a, b = a[near := ranges[b] < ranges[a]], b[near]
    for axis in range(2):
        touching = (edges[a, axis] < edges[b, axis + 2]) & (edges[b, axis] < edges[a, axis + 2])
        a, b = a[touching], b[touching]
    pairs, covered = np.nonzero(
        ((probes[a] > edges[b, None, :2]) & (probes[a] < edges[b, None, 2:])).all(axis=2)
    )
    hidden[a[pairs], covered] = True
    for _ in range(rng.choice((0, 0, 0, 1, 2))):  # A tree, a sign or a wall.
        middle, half = rng.random(2) * size[:2], rng.uniform((0.01, 0.05), (0.1, 0.3)) * size[:2]
        hidden |= (np.abs(probes - middle) < half).all(axis=2)
    low = np.where(hidden[..., None], 0.9, _PROBES).min(axis=1) - 0.1
    high = np.maximum(np.where(hidden[..., None], 0.1, _PROBES).max(axis=1) + 0.1, low + 0.2)
    return 1 - hidden.mean(axis=1), np.tile(edges[:, :2], 2) + np.hstack([low, high]) * np.tile(
        _sides(edges), 2
    )


def _false(
    real: Found, count: int, size: Floats, rough: float, rng: np.random.Generator
) -> list[Found]:
    """Road markings that come and go, and second boxes on parts of real road users."""
    if not len(real):
        return []
    ghosts = []
    for row in rng.integers(len(real), size=rng.poisson(rough * (2 + len(real) / 150))):
        frames = np.arange(
            real.images[row], real.images[row] + rng.geometric(rng.choice((0.8, 0.3, 0.05)))
        )
        if rng.random() < 0.5:
            ghost = real[(real.identities == real.identities[row]) & np.isin(real.images, frames)]
            cuts = rng.uniform(-0.2, 0.5, 4) * (1, 1, -1, -1) * rng.integers(2, size=4)
            images, edges = ghost.images, ghost.edges + cuts * np.tile(_sides(ghost.edges), 2)
        else:
            images = frames[frames < count] if rng.random() < 0.8 else np.arange(count)
            across = rng.uniform(0, size[0]) - real.edges[row, 0]
            edges = np.tile(
                real.edges[row]
                + (across, 0, across, 0)
                + rng.normal(0, 0.12) * _sides(real.edges[[row]])[0, 0] * np.array([0, 0, 1, 0]),
                (len(images), 1),
            )
        edges = edges + rng.normal(0, 0.02, edges.shape) * np.tile(_sides(edges), 2)
        label = PEDESTRIAN if rng.random() < 0.1 else real.labels[row]
        scores = expit(rng.normal(rng.normal(-0.4, 0.6), 0.4, len(images)))
        ghost = Found(
            images,
            np.full(len(images), -rng.integers(1, 2**31)),
            edges,
            scores,
            np.full(len(images), label),
        )
        ghosts.append(ghost[scores > 0.3])
    return ghosts
