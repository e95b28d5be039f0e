from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

ALL = ("south", "east", "north", "west")


def knock(road, camera, shift=(0, 0), turn_deg=0):
    geometry = road.geometries[camera]
    turn = Rotation.from_euler("z", turn_deg, degrees=True).as_matrix()
    pose = replace(
        geometry.pose,
        translation=np.add(geometry.pose.translation, (*shift, 0)),
        rotation=turn @ geometry.pose.rotation,
    )
    road.geometries[camera] = replace(geometry, pose=pose)


def assert_true_places(road, moment, within_m):
    truth = road.circling(ago_s=(road.now_ns - moment.stamp_ns) / 1e9)
    misses = np.linalg.norm(moment.vehicles.states[:, None, :2] - truth, axis=2)
    assert misses.shape == (3, 3)
    assert misses.min(axis=0).max() < within_m


def test_a_wrong_pose_and_a_wrong_clock_are_found_corrected_and_reported(make_road):
    road = make_road(ALL)
    knock(road, "north", shift=(2.5, 0))

    def late(report):
        return replace(report, stamp_ns=report.stamp_ns + 400_000_000 * (report.camera == "west"))

    assert_true_places(road, road.circle(30, late), within_m=0.8)
    health = road.fusion.health()
    assert health["west"].clock_offset_s == pytest.approx(-0.4, abs=0.05)
    assert health["north"].shift_m == pytest.approx((-2.5, 0), abs=0.7)
    assert health["south"].shift_m == pytest.approx((0, 0), abs=0.3)
    assert health["south"].clock_offset_s == pytest.approx(0, abs=0.05)


def test_a_camera_that_is_knocked_later_is_corrected_too(make_road):
    road = make_road(ALL)
    road.circle(15)
    knock(road, "east", shift=(0, 3), turn_deg=3)
    assert_true_places(road, road.circle(25), within_m=1.0)


def test_a_camera_beyond_repair_is_reported_and_not_merged_until_it_is_mended(make_road):
    road = make_road(ALL)
    road.circle(5)
    for _ in range(450):
        moment = road.show(road.circling(), west=road.circling(ago_s=40) * (-1, 1))
    assert [name for name, camera in road.fusion.health().items() if camera.barred] == ["west"]
    assert "west: Its vehicles don't match" in road.troubles()
    assert len(moment.vehicles) == 6
    assert len(road.circle(30).vehicles) == 3


def test_corrections_outlast_ten_minutes_of_an_empty_road(make_road):
    road = make_road(ALL)
    knock(road, "north", shift=(2.5, 0))
    road.circle(30)
    before = road.fusion.health()["north"].shift_m
    for _ in range(600):
        road.frame += 9
        road.show([], south=[(0, 20)])
    assert road.fusion.health()["north"].shift_m == pytest.approx(before, abs=0.2)


@pytest.mark.slow
def test_hundreds_of_cars_come_and_go_and_change_no_id_and_no_correction(make_road):
    road = make_road(ALL)
    knock(road, "north", shift=(2.5, 0))
    ids = road.circle(30).vehicles.ids.tolist()
    before, far = road.fusion.health()["north"].shift_m, road.geometries["south"].pose
    for number in range(300):
        pose = replace(far, translation=np.array([300.0 + 10 * number, 0, 1.5]))
        geometry = replace(road.geometries["south"], pose=pose, carrier=f"car{number}")
        car = replace(road.report("south", []), camera=f"car{number}/front", geometry=geometry)
        moment = road.send([car, *(road.report(name, road.circling()) for name in ALL)])
        assert f"car{number}/front" in moment.cameras
        road.frame += 4
    assert road.circle(12).vehicles.ids.tolist() == ids
    assert sorted(road.fusion.health()) == sorted(ALL)
    assert road.fusion.health()["north"].shift_m == pytest.approx(before, abs=0.5)
