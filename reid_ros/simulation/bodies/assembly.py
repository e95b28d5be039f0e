"""From a design to its model."""

from functools import lru_cache

import numpy as np

from reid_ros.simulation.bodies.car import add_car
from reid_ros.simulation.bodies.heavy import add_bus, add_truck
from reid_ros.simulation.bodies.mesh import Mesh, MeshBuilder
from reid_ros.simulation.bodies.motorcycle import add_motorcycle
from reid_ros.simulation.design import Design

_BUILDERS = {"car": add_car, "truck": add_truck, "bus": add_bus, "motorcycle": add_motorcycle}


@lru_cache(maxsize=512)
def mesh_of(design: Design) -> Mesh:
    mesh = MeshBuilder()
    _BUILDERS[design.label](mesh, design, np.random.default_rng(design.body_seed))
    return mesh.build()
