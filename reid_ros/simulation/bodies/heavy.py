"""Trucks and buses."""

from itertools import pairwise

import numpy as np

from reid_ros.simulation.bodies import fittings
from reid_ros.simulation.bodies.hull import BACK, FRONT, Hull, block
from reid_ros.simulation.bodies.mesh import BLACK, GLASS, PAINT, MeshBuilder
from reid_ros.simulation.design import Design, random_paint

_BOXY = (24.0, 8.0)
_WHEEL_M = 0.48


def add_truck(mesh: MeshBuilder, design: Design, rng: np.random.Generator) -> None:
    end, half, top = design.length_m / 2, design.width_m / 2, design.height_m
    split, roof = end - rng.uniform(1.7, 2.1), top * rng.uniform(0.74, 0.86)
    rear_axles = (1.6 - end, 2.7 - end)[: rng.integers(1, 3)]
    fittings.add_treads(mesh, (*rear_axles, end - 1.1), (half - 0.5, half - 0.06), _WHEEL_M)
    mesh.part(1, block((0.1 - end, split), half * 0.85, (0.5, 1.1)).skin(), (38, 38, 38))
    fittings.add_wheels(mesh, rear_axles, half - 0.05, _WHEEL_M, 170)

    cab = Hull(
        [
            (0.42, split, end, half * 0.93),
            (1.5, split, end, half * 0.94),
            (roof - 0.18, split, end - 0.3, half * 0.88),
            (roof, split + 0.05, end - 0.55, half * 0.78),
        ],
        (8.0, 7.0),
    )
    mesh.part(2, cab.skin(), design.paint, PAINT)
    tint, glazed = fittings.random_tint(rng), (1.6, roof - 0.24)
    mesh.decal(cab.sides((-0.3, 0.75), glazed, 2), tint, GLASS)
    fittings.add_windshield(mesh, cab, FRONT, glazed, tint, design)
    _add_face(mesh, cab, rng)
    fittings.add_wheels(mesh, (end - 1.1,), half * 0.94, _WHEEL_M, 170)

    top = top if rng.random() < 0.75 else top * 0.72
    load = block((-end, split - 0.12), half, (1.05, top))
    colour = np.full(3, rng.uniform(200, 240)) if rng.random() < 0.5 else random_paint(rng)
    mesh.part(2, load.skin(), colour, PAINT / 3)
    for rib in np.linspace(-0.96, 0.95, rng.choice((2, 7, 14))):
        mesh.decal(load.sides((rib, rib + 0.016), (1.05, top)), colour * 0.7)
    mesh.decal(load.sides((-0.98, 0.98), (1.05, 1.17), 3), colour * 0.5)
    _add_lettering(mesh, load, rng, 1.05 + (top - 1.05) * rng.uniform(0.35, 0.6))
    for bar in (-0.92, -0.3, 0, 0.3, 0.92):
        mesh.decal(load.end(BACK, (bar - 0.015, bar + 0.015), (1.1, top)), colour * 0.5)
    fittings.add_lamps(mesh, load, BACK, 0.65, (1.05, 1.2))
    fittings.add_plate(mesh, load, BACK, 1.06)


def add_bus(mesh: MeshBuilder, design: Design, rng: np.random.Generator) -> None:
    end, half, top = design.length_m / 2, design.width_m / 2, design.height_m - 0.15
    axles = (2.8 - end, end - 2.3)
    body = Hull(
        [
            (0.32, -end, end, half),
            (1.3, -end, end, half),
            (top - 0.25, 0.08 - end, end - 0.2, half * 0.97),
            (top - 0.07, 0.16 - end, end - 0.35, half * 0.9),
            (top, 0.4 - end, end - 0.7, half * 0.72),
        ],
        _BOXY,
    )
    fittings.add_treads(mesh, axles, (half - 0.4, half - 0.02), _WHEEL_M)
    mesh.part(1, body.skin(), design.paint, PAINT)
    livery, band = random_paint(rng), (rng.uniform(0.35, 0.8), rng.uniform(1, 1.3))
    tint, glazed = fittings.random_tint(rng), (1.45, top - 0.4)
    mesh.decal(body.sides((-0.95, 0.95), band, 6), livery, PAINT)
    mesh.decal(body.end(BACK, (-0.92, 0.92), band, 4), livery, PAINT)
    mesh.decal(body.sides((-0.93, 0.93), (glazed[0] - 0.05, glazed[1] + 0.05), 6), BLACK)
    for start, stop in pairwise(np.linspace(-0.92, 0.92, rng.integers(7, 10))):
        mesh.decal(body.sides((start + 0.012, stop - 0.012), glazed), tint * 1.5, GLASS)
    for door in (-0.1, 0.0, 0.73, 0.83):
        mesh.decal(body.sides((door, door + 0.09), (0.45, glazed[1]))[1:], tint, GLASS)
    fittings.add_windshield(mesh, body, FRONT, (1.25, top - 0.55), tint, design)
    fittings.add_windshield(mesh, body, BACK, (1.8, top - 0.4), tint, design)
    mesh.decal(body.end(FRONT, (-0.8, 0.8), (top - 0.53, top - 0.25), 4), BLACK)
    mesh.decal(body.end(FRONT, (-0.5, 0.5), (top - 0.45, top - 0.33), 2), (30, 170, 240))
    _add_face(mesh, body, rng)
    fittings.add_lamps(mesh, body, BACK, 0.72, (0.9, 1.35))
    fittings.add_plate(mesh, body, BACK, 0.6)
    fittings.add_wheels(mesh, axles, half, _WHEEL_M, 180)
    unit = rng.uniform(-3.5, 1)
    mesh.part(2, block((unit, unit + 2.2), 0.75, (top, top + 0.15)).skin(), (200, 200, 200))


def _add_face(mesh: MeshBuilder, hull: Hull, rng: np.random.Generator) -> None:
    mesh.decal(hull.end(FRONT, (-0.95, 0.95), (0.42, 0.68), 6), (45, 45, 45))
    fittings.add_grille(mesh, hull, 0.5, (0.76, rng.uniform(1, 1.22)), int(rng.integers(1, 4)))
    fittings.add_lamps(mesh, hull, FRONT, 0.6, (0.74, 0.94))
    fittings.add_plate(mesh, hull, FRONT, 0.48)


def _add_lettering(mesh: MeshBuilder, hull: Hull, rng: np.random.Generator, height: float) -> None:
    ink, size = random_paint(rng), rng.uniform(0.2, 0.5)
    for x in np.arange(rng.uniform(-0.8, -0.3), rng.uniform(0.2, 0.7), 0.14):
        mesh.decal(hull.sides((x, x + 0.1), (height, height + size * rng.uniform(0.7, 1))), ink)
    if rng.random() < 0.5:
        mesh.decal(hull.sides((-0.9, 0.9), (height - 0.3, height - 0.12), 3), ink)
