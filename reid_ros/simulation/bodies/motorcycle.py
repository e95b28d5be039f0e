"""A motorcycle and its rider."""

import numpy as np

from reid_ros.simulation.bodies import fittings
from reid_ros.simulation.bodies.hull import BACK, FRONT, blob, block
from reid_ros.simulation.bodies.mesh import BLACK, GLASS, PAINT, MeshBuilder, mirrored
from reid_ros.simulation.design import Design, random_paint


def add_motorcycle(mesh: MeshBuilder, design: Design, rng: np.random.Generator) -> None:
    end, top = design.length_m / 2, design.height_m
    axles = (0.32 - end, end - 0.32)
    jacket, trousers, helmet = (random_paint(rng) for _ in range(3))
    fittings.add_treads(mesh, axles, (0.0, 0.08), 0.32)
    fittings.add_wheels(mesh, axles, 0.08, 0.3, 170)
    mesh.part(1, blob((-0.45, 0.4), 0.2, (0.2, 0.62)).skin(), (95, 95, 95), PAINT)
    tail = blob((0.05 - end, 0.1), 0.18, (0.6, 0.85))
    mesh.part(2, tail.skin(), design.paint, PAINT)
    mesh.decal(tail.top((-1, 1), 1.4), BLACK)
    mesh.decal(tail.end(BACK, (-0.6, 0.6), (0.7, 0.8), 2), fittings.TAIL_LAMP)
    mesh.decal(tail.end(BACK, (-0.7, 0.7), (0.5, 0.65)), (230, 230, 230))
    fairing = blob((0.25, end - 0.2), 0.22, (0.55, 1.08), -0.1)
    mesh.part(2, fairing.skin(), design.paint, PAINT)
    mesh.decal(fairing.end(FRONT, (-0.5, 0.5), (0.8, 0.95), 2), fittings.HEAD_LAMP)
    mesh.part(3, block((0.4, 0.45), design.width_m / 2, (1.05, 1.09)).skin(), BLACK)
    leg = blob((-0.1, 0.14), 0.08, (0.3, 0.9), -0.12).skin() + np.array([0, 0.21, 0])
    arm = blob((0.22, 0.42), 0.06, (1.03, top - 0.3), -0.3).skin() + np.array([0, 0.26, 0])
    for layer, limb, colour in ((2, leg, trousers * 0.5), (3, arm, jacket * 0.8)):
        mesh.part(layer, limb, colour)
        mesh.part(layer, mirrored(limb), colour)
    mesh.part(3, blob((-0.4, -0.05), 0.24, (0.82, top - 0.25), 0.2).skin(), jacket * 0.8)
    head = blob((-0.1, 0.18), 0.13, (top - 0.27, top))
    mesh.part(4, head.skin(), helmet, PAINT)
    mesh.decal(head.end(FRONT, (-0.8, 0.8), (top - 0.19, top - 0.08), 2), BLACK, GLASS)
