import cv2
import numpy as np
import pytest

from reid_ros.core.boxes import ious
from reid_ros.simulation.bodies.assembly import mesh_of
from reid_ros.simulation.design import KINDS, random_design
from reid_ros.simulation.painter import Light, paint_vehicle
from reid_ros.simulation.placement import looking, pinhole, projected, upright

LENS = pinhole(480, 320, 600)
CAMERA = looking(np.array([18.0, 0, 5]), np.array([0, 0, 1.0]))


def design_of(kind):
    rng = np.random.default_rng(0)
    while (design := random_design(rng)).kind != kind:
        pass
    return design


def drawn(design, heading):
    # Shadows don't show on black, so all that shows is the vehicle.
    picture = np.zeros((320, 480, 3), np.uint8)
    paint_vehicle(picture, design, upright(0, 0, heading), LENS, CAMERA, Light(np.eye(3)[2]))
    return picture


def box_around(pixels):
    return np.array([cv2.boundingRect(pixels.astype(np.float32))], float)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("heading", [0.0, 0.8, 1.6, 3.5])
def test_the_outline_that_labels_use_fits_the_drawn_vehicle(kind, heading):
    design = design_of(kind)
    outline, _ = projected(design.outline, LENS, upright(0, 0, heading).inverse() @ CAMERA)
    painted = np.argwhere(drawn(design, heading).any(2))[:, ::-1]
    assert ious(box_around(outline), box_around(painted)) > 0.75


def test_twins_differ_behind_the_windshield_and_nowhere_else():
    design = design_of("sedan")
    twin = design.twin(np.random.default_rng(1))
    changed = np.argwhere((drawn(design, 0) != drawn(twin, 0)).any(2))[:, ::-1]
    glass, _ = projected(mesh_of(design).windshields["front"], LENS, CAMERA)
    assert len(changed) > 50
    assert ((changed >= glass.min(0) - 2) & (changed <= glass.max(0) + 2)).all()
