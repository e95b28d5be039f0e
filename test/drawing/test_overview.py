from dataclasses import replace

import numpy as np
import pytest

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.lens import Lens
from reid_ros.cameras.pose import Pose
from reid_ros.drawing.footprint import footprint
from reid_ros.drawing.overview import Overview

LENS = Lens(np.array([[100.0, 0, 100], [0, 100, 50], [0, 0, 1]]))
DOWN = CameraGeometry(200, 100, LENS, Pose.from_quaternion((5, 0, 10), (1, 0, 0, 0)))
LEVEL = replace(DOWN, pose=Pose.from_quaternion((0, 0, 10), (-0.5, 0.5, -0.5, 0.5)))


def layers(shapes):
    return {shape.layer: shape for shape in shapes}


def test_a_footprint_is_the_pictures_border_on_the_ground():
    outline = footprint(DOWN)
    assert [*outline.min(axis=0), *outline.max(axis=0)] == pytest.approx([-5, -5, 15, 5])


def test_a_view_of_the_horizon_ends_at_60_m():
    outline = footprint(LEVEL)
    assert (outline[:, 0].min(), np.hypot(*outline.T).max()) == pytest.approx((20, 60))


def test_a_line_joins_a_vehicle_to_each_camera_that_saw_it(moment):
    listed = moment(1, (3, 4), seen=("b",), live=("a", "b"))
    shapes = layers(Overview().shapes(listed, {"a": LEVEL, "b": replace(DOWN, ground_height_m=2)}))
    assert shapes["sightings"].points.tolist() == [[5, 0, 10], [3, 4, 0.75]]


def test_a_trail_keeps_five_seconds_and_ends_when_time_runs_back(moment):
    overview = Overview()
    for step in range(300):
        shapes = layers(overview.shapes(moment(step / 30, (step / 3, 0)), {}))
    assert np.ptp(shapes["trails"].points[:, 0]) == pytest.approx(50, abs=2)
    assert len(shapes["trails"].points) < 30
    assert "trails" not in layers(overview.shapes(moment(0), {}))


def test_the_centre_stays_with_the_fixed_cameras_while_one_drives_off(moment):
    overview, car = Overview(), replace(LEVEL, carrier="car")
    away = replace(car, pose=replace(car.pose, translation=np.array([900.0, 0, 2])))
    overview.shapes(moment(0), {"north": DOWN, "car": away})
    assert overview.centre == pytest.approx((5, 0, 0), abs=1)


def test_an_empty_view_says_why(moment):
    unplaced = moment(0, (np.nan, np.nan))
    shapes = Overview().shapes(unplaced, {"north": CameraGeometry(200, 100)})
    assert [shape.text for shape in shapes] == ["no calibrated camera"]
    blind = moment(0, seen=(), live=())
    assert layers(Overview().shapes(blind, {}))["status"].text == "no live camera"
