"""Sedans, hatchbacks, SUVs, vans and pickups."""

from itertools import pairwise

import numpy as np

from reid_ros.simulation.bodies import fittings
from reid_ros.simulation.bodies.hull import BACK, FRONT, Hull, blob, block
from reid_ros.simulation.bodies.mesh import (
    BLACK,
    GLASS,
    PAINT,
    MeshBuilder,
    mirrored,
    on_both_sides,
)
from reid_ros.simulation.design import KINDS, Design, random_paint

_TRIM = (42, 42, 42)


def add_car(mesh: MeshBuilder, design: Design, rng: np.random.Generator) -> None:
    kind = KINDS[design.kind]
    belt = design.height_m * kind.belt * rng.uniform(0.96, 1.04)
    stations = np.array(kind.cabin) + rng.uniform(
        (0, -0.02, -0.02, -0.02), (0.02, 0.04, 0.02, 0.02)
    )
    stations = (stations - 0.5) * design.length_m
    _add_body(mesh, design, rng, belt, stations[0], stations[3])
    _add_cabin(mesh, design, rng, belt, stations.tolist())
    mirror = blob((stations[3] - 0.62, stations[3] - 0.48), 0.1, (belt, belt + 0.13)).skin()
    mirror += (0, design.width_m / 2 + 0.03, 0)
    for quads in (mirror, mirrored(mirror)):
        mesh.part(2, quads, np.multiply(design.paint, 0.7))


def _add_body(
    mesh: MeshBuilder,
    design: Design,
    rng: np.random.Generator,
    belt: float,
    cabin_tail: float,
    cabin_nose: float,
) -> None:
    end, half = design.length_m / 2, design.width_m / 2
    radius = 0.12 + 0.21 * belt * rng.uniform(0.95, 1.1)
    floor, bonnet = 0.62 * radius, belt * rng.uniform(0.76, 0.88)
    axles = (-end * rng.uniform(0.56, 0.64), end * rng.uniform(0.6, 0.66))
    body = Hull(
        [
            (floor, 0.14 - end, end - 0.1, half * 0.95),
            (floor + 0.14, 0.02 - end, end - 0.01, half * 0.99),
            (belt * 0.58, -end, end, half),
            (bonnet, 0.04 - end, end - 0.1, half * 0.99),
            (bonnet * 0.55 + belt * 0.45, 0.06 - end, end - 0.3, half * 0.975),
            (bonnet * 0.2 + belt * 0.8, 0.08 - end, (end + cabin_nose) / 2 - 0.1, half * 0.955),
            (belt, 0.13 - end, cabin_nose, half * 0.92),
        ],
        (rng.uniform(8, 13), rng.uniform(3, 4.5)),
    )
    fittings.add_treads(mesh, axles, (half - 0.25, half - 0.02), radius)
    mesh.part(1, body.skin(), design.paint, PAINT)
    skirt = (floor, floor + (rng.uniform(0.14, 0.26) if rng.random() < 0.4 else 0.06))
    mesh.decal(body.sides((-0.9, 0.9), skirt, 4), _TRIM)
    for seam in (-0.36, 0.02, 0.42):
        mesh.decal(
            body.sides((seam, seam + 0.006), (skirt[1], belt * 0.9)), np.multiply(design.paint, 0.5)
        )
    for handle in (-0.32, 0.06):
        mesh.decal(body.sides((handle, handle + 0.08), (belt * 0.82, belt * 0.85)), (120, 120, 120))
    if design.kind in ("van", "pickup") and rng.random() < 0.25:
        mesh.decal(body.sides((-0.8, 0.5), (belt * 0.62, belt * 0.78), 3), random_paint(rng), PAINT)
    for side in (FRONT, BACK):
        mesh.decal(body.end(side, (-0.9, 0.9), (floor, skirt[1] + 0.05), 6), _TRIM)
    grille = rng.uniform(0.35, 0.55)
    fittings.add_grille(
        mesh, body, grille, (bonnet - rng.uniform(0.14, 0.34), bonnet - 0.02), int(rng.integers(4))
    )
    mesh.decal(body.end(FRONT, (-0.6, 0.6), (floor + 0.06, floor + 0.2), 2), BLACK)
    mesh.decal(on_both_sides(body.end(FRONT, (0.68, 0.88), (floor + 0.12, floor + 0.22))), BLACK)
    lamp, sweep = rng.uniform(0.06, 0.15), (belt - bonnet) * rng.uniform(0.1, 0.6)
    fittings.add_lamps(
        mesh, body, FRONT, grille + 0.05, (bonnet - lamp, bonnet + sweep), rng.uniform(0.45, 1)
    )
    upright = design.kind in ("van", "pickup")
    inner = 0.76 if upright else rng.choice((0.0, 0.4, 0.5, 0.6, 0.68))
    drop = 0.4 if upright else rng.uniform(0.04, 0.14) + 0.12 * inner
    fittings.add_lamps(
        mesh, body, BACK, inner, (belt * 0.93 - drop, belt * 0.93), rng.uniform(0.25, 1)
    )
    plate = fittings.PLATES[rng.integers(len(fittings.PLATES))]
    fittings.add_plate(mesh, body, FRONT, floor + 0.14, plate)
    if rng.random() < 0.5:
        garnish = rng.uniform(0.55, 0.8) * belt
        mesh.decal(
            body.end(BACK, (-0.45, 0.45), (garnish, garnish + 0.05), 2),
            (float(rng.choice((30, 190))),) * 3,
        )
    fittings.add_plate(mesh, body, BACK, belt * rng.uniform(0.42, 0.65), plate)
    fittings.add_wheels(mesh, axles, half, radius, float(rng.choice((60, 150, 190, 215))))
    if design.kind == "pickup":
        bed = (-0.95, 2 * (cabin_tail + end - 0.13) / (cabin_nose + end - 0.13) - 1)
        lid = (BLACK, _TRIM, np.multiply(design.paint, 0.6))[rng.integers(3)]
        mesh.decal(body.top(bed, 0.86), lid)
        if rng.random() < 0.3:
            load = block((0.5 - end, cabin_tail - 0.4), half * 0.55, (belt, belt + 0.2))
            mesh.part(2, load.skin(), random_paint(rng))


def _add_cabin(
    mesh: MeshBuilder, design: Design, rng: np.random.Generator, belt: float, stations: list[float]
) -> None:
    tail, roof_tail, roof_nose, nose = stations
    half, rise = design.width_m / 2, design.height_m - belt
    taper = 0.82 if design.kind == "van" else rng.uniform(0.7, 0.78)
    cabin = Hull(
        [
            (
                belt + up * rise,
                tail + 0.08 + inward * (roof_tail - tail),
                nose + inward * (roof_nose - nose),
                half * (0.92 + inward * (taper - 0.92)),
            )
            for up, inward in ((0, 0), (0.48, 0.42), (0.87, 0.86), (0.96, 1.1), (1, 1.55))
        ],
        (11.0, 4.0),
    )
    mesh.part(2, cabin.skin(), BLACK if rng.random() < 0.05 else design.paint, PAINT)
    tint, glazed = fittings.random_tint(rng), (belt + 0.07 * rise, belt + 0.85 * rise)
    pillars: tuple[float, ...] = {"sedan": (-0.74, -0.02, 0.8), "pickup": (-0.8, -0.08, 0.8)}.get(
        design.kind, (rng.uniform(-0.86, -0.7), -0.42, 0.16, 0.82)
    )
    if design.kind == "van" and rng.random() < 0.4:
        pillars = (0.36, 0.84)
    if rng.random() < 0.6:
        mesh.decal(cabin.sides((pillars[0], pillars[-1]), glazed, 4), BLACK)
    for start, stop in pairwise(pillars):
        mesh.decal(cabin.sides((start + 0.03, stop - 0.03), glazed, 2, 2), tint, GLASS)
    fittings.add_windshield(mesh, cabin, FRONT, glazed, tint, design)
    rear = (belt + 0.14 * rise, glazed[1])
    fittings.add_windshield(mesh, cabin, BACK, rear, tint, design)
    if design.kind in ("suv", "van") and rng.random() < 0.6:
        rail = cabin.top((-0.9, 0.7), 0.05) + np.array([0, half * taper * 0.78, 0])
        mesh.decal(on_both_sides(rail), (float(rng.choice((30, 170))),) * 3)
    if rng.random() < 0.3:
        mesh.decal(cabin.top((rng.choice((-0.6, 0.2, 0.3)), 0.85), 0.7), tint * 0.6, GLASS)
