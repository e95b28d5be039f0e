"""What most vehicles have: wheels, lamps, plates and a windshield with things behind it."""

from collections.abc import Sequence

import numpy as np

from reid_ros.core.arrays import Floats
from reid_ros.simulation.bodies.hull import BACK, FRONT, Hull, Span
from reid_ros.simulation.bodies.mesh import (
    BLACK,
    GLASS,
    PAINT,
    Colour,
    MeshBuilder,
    grid_quads,
    on_both_sides,
)
from reid_ros.simulation.design import Design

HEAD_LAMP, TAIL_LAMP = (240, 240, 235), (25, 20, 190)
PLATES = (
    (235, 235, 230),
    (235, 235, 230),
    (50, 195, 225),
    (160, 70, 30),
    (70, 70, 175),
    (60, 60, 60),
)
_CHROME = (190, 190, 190)
_TURN = np.linspace(-np.pi / 2, np.pi / 2, 8)


def add_treads(mesh: MeshBuilder, axles: Sequence[float], across: Span, radius: float) -> None:
    """The tyres as they show under the body."""
    turn = np.linspace(0, 2 * np.pi, 11)
    rings = np.array(
        [[(radius * np.cos(t), y, radius * (1 + np.sin(t))) for t in turn] for y in across[::-1]]
    )
    inner = _disc(0, across[0], radius, radius)[:, ::-1]
    wheel = np.concatenate([grid_quads(rings), inner])
    wheels = np.concatenate([wheel + np.array([x, 0, 0]) for x in axles])
    mesh.part(0, on_both_sides(wheels), BLACK)


def add_wheels(
    mesh: MeshBuilder, axles: Sequence[float], y: float, radius: float, rim: float
) -> None:
    """The wheels' outer faces, over the latest part. `rim` is the metal's brightness."""
    spokes = np.array(
        [
            [
                (r * np.cos(t + d), y, r * np.sin(t + d))
                for r, d in ((0.2, 0), (0.58, 0.33), (0.62, 0), (0.58, -0.33))
            ]
            for t in np.arange(5) * 2 * np.pi / 5
        ]
    ) * (radius, 1, radius)
    for x in axles:
        for share, lift, grey in ((1.1, 1.14, 8), (1, 1, 30), (0.66, 1, rim)):
            mesh.decal(on_both_sides(_disc(x, y, radius * lift, radius * share)), (grey,) * 3)
        mesh.decal(on_both_sides(spokes + np.array([x, 0, radius])), BLACK)


def add_lamps(
    mesh: MeshBuilder, hull: Hull, end: int, inner: float, heights: Span, glow: float = 1.0
) -> None:
    """A pair that reach from `inner` around the corners."""
    lamps = on_both_sides(hull.end(end, (inner, 0.94), heights, 3))
    mesh.decal(lamps, np.multiply(HEAD_LAMP if end == FRONT else TAIL_LAMP, glow), PAINT)
    bulb = np.interp((0.3, 0.7), (0, 1), heights).tolist()
    bulbs = on_both_sides(hull.end(end, (0.76, 0.86), (bulb[0], bulb[1])))
    mesh.decal(bulbs, (90, 85, 80) if glow > 0.75 else (215, 215, 220), PAINT)


def add_plate(
    mesh: MeshBuilder, hull: Hull, end: int, height: float, colour: Colour = PLATES[0]
) -> None:
    mesh.decal(hull.end(end, (-0.25, 0.25), (height, height + 0.12)), colour)
    mesh.decal(hull.end(end, (-0.19, 0.19), (height + 0.04, height + 0.08)), (110, 100, 100))


def add_grille(mesh: MeshBuilder, hull: Hull, half: float, heights: Span, bars: int) -> None:
    mesh.decal(hull.end(FRONT, (-half, half), heights, 2), BLACK)
    for z in np.linspace(*heights, bars + 2)[1:-1]:
        mesh.decal(hull.end(FRONT, (-half, half), (z - 0.015, z + 0.015), 2), _CHROME)
    middle = sum(heights) / 2
    mesh.decal(hull.end(FRONT, (-0.07, 0.07), (middle - 0.04, middle + 0.04)), _CHROME)


def add_windshield(
    mesh: MeshBuilder, hull: Hull, end: int, heights: Span, tint: Colour, design: Design
) -> None:
    """The glass at one end, and the people, stickers and clutter that show through it."""
    rng = np.random.default_rng([design.interior_seed, end == BACK])
    glass = hull.end(end, (-0.86, 0.86), heights, 6, 2)
    mesh.decal(glass, tint, GLASS)
    mesh.windshields["front" if end == FRONT else "back"] = glass.reshape(-1, 3)

    def show(x: float, half: float, low: float, high: float, colour: Colour) -> None:
        bottom, top = np.interp((low, high), (0, 1), heights)
        dimmed = tint + design.see_through * np.subtract(colour, tint)
        mesh.decal(hull.end(end, (x - half, x + half), (bottom, top)), dimmed, GLASS)

    for seat, taken in ((0.42, end == FRONT), (-0.42, end == FRONT and rng.random() < 0.5)):
        if taken:
            show(seat, 0.21, 0.08, 0.5, rng.uniform(15, 170, 3))
            show(seat, 0.09, 0.5, 0.8, np.multiply((95, 120, 160), rng.uniform(0.4, 1.1)))
        else:
            show(seat, 0.12, 0.3, 0.65, np.multiply(tint, 0.55))
    for _ in range(rng.integers(1, 4)):
        x, half = rng.uniform(-0.62, 0.62), rng.uniform(0.07, 0.18)
        show(x, half, 0.03, rng.uniform(0.16, 0.3), rng.uniform(20, 240, 3))
    for _ in range(rng.integers(1, 4)):
        x, low = rng.uniform(-0.72, 0.72), rng.uniform(0.3, 0.76)
        show(x, rng.uniform(0.05, 0.1), low, low + 0.2, rng.uniform(40, 255, 3))


def random_tint(rng: np.random.Generator) -> Floats:
    return np.asarray(
        np.array([44.0, 40, 33]) * np.interp(rng.random(), (0, 0.7, 1), (0.5, 1.4, 3))
    )


def _disc(x: float, y: float, z: float, radius: float) -> Floats:
    """Faces that look to the left."""
    reach, up = radius * np.cos(_TURN * 0.86), z + radius * np.sin(_TURN * 0.86)
    edges = [np.column_stack([x + sign * reach, np.full(len(up), y), up]) for sign in (1, -1)]
    return grid_quads(np.stack(edges, axis=1))
