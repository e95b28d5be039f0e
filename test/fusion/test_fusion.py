from dataclasses import replace

import numpy as np
import pytest

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.report import Descriptors, Detections
from reid_ros.labels import LABELS
from reid_ros.models.bundle import load_models


def ids_by_camera(moment):
    seen = moment.observations
    return {
        name: seen.vehicle_ids[seen.cameras == index].tolist()
        for index, name in enumerate(moment.cameras)
    }


@pytest.mark.parametrize("shift", [(0, 0), (412_000, 5_612_000)])
def test_two_cameras_on_two_cars_give_two_vehicles_with_their_motion(make_road, shift):
    road = make_road(shift=shift)
    for step in range(25):
        places = np.array([(-10 + 0.8 * step, 0), (-8 + 0.5 * step, 3.5)])
        moment = road.show(places)
    assert ids_by_camera(moment) == {"north": [1, 2], "south": [1, 2]}
    expected = np.hstack([places + shift, [[8, 0], [5, 0]]])
    np.testing.assert_allclose(moment.vehicles.states, expected, atol=0.3, rtol=0)
    np.testing.assert_allclose(moment.vehicles.headings, 0, atol=0.05)
    np.testing.assert_allclose(moment.vehicles.sizes[:, 0], 4.6, atol=0.4)


def test_two_boxes_in_one_image_are_never_one_vehicle(make_road):
    road = make_road()
    for _ in range(20):
        moment = road.show([(0, 0)], south=[(0, 0), (0.4, 0.2)])
        assert len(set(ids_by_camera(moment)["south"])) == len(ids_by_camera(moment)["south"])


def test_cars_in_adjacent_lanes_that_different_cameras_see_stay_apart(make_road):
    road = make_road()
    road.circle(10)
    for _ in range(15):
        road.show([])
    for step in range(30):
        moment = road.show([], south=[(step / 2 - 8, 0)], north=[(step / 2 - 8, 3.5)])
        # The second may wait for 0.6 s, in case it is the first.
        assert len(moment.vehicles) in ((1, 2) if step < 6 else (2,))


def test_a_wrong_merge_is_undone_and_the_older_track_keeps_the_id(make_road):
    road = make_road()
    for _ in range(5):
        road.show([], south=[(0, 0)])
    for _ in range(10):
        merged = road.show([(0, 0)])
    assert ids_by_camera(merged) == {"north": [1], "south": [1]}
    for step in range(20):
        moment = road.show([(0, 0)], north=[(0.4 * step, 0)])
    assert ids_by_camera(moment) == {"north": [2], "south": [1]}


def test_a_late_merge_names_the_id_that_it_absorbed(make_road):
    road = make_road()
    for step in range(100):
        moment = road.show([(0, 0)], north=[(max(8 - 0.4 * step, 0), 0)])
    assert moment.vehicles.ids.tolist() == [1]
    assert moment.absorbed == {1: (2,)}


def test_an_id_outlasts_a_second_and_a_half_out_of_every_view(make_road):
    road = make_road()
    for step in range(45):
        moment = road.show([] if 20 <= step < 35 else [(-15 + 0.6 * step, 0)])
        if step == 33:
            assert len(moment.vehicles) == 0
    assert moment.vehicles.ids.tolist() == [1]


def test_an_id_outlasts_a_long_wait_behind_a_bus(make_road):
    road = make_road()
    for step in range(400):
        moment = road.show([] if 50 <= step < 390 else [(0, 0)])
    assert moment.vehicles.ids.tolist() == [1]


def test_an_oncoming_car_does_not_inherit_the_id_of_one_that_left(make_road):
    road = make_road()
    for step in range(50):
        moment = road.show([(step - 20, 0)] if step < 20 else [(40 - step, 0)] * (step >= 30))
    assert moment.vehicles.ids.tolist() == [2]


def test_a_parked_car_has_its_axis_from_its_boxes(make_road):
    road = make_road(("south", "east"))
    for _ in range(20):
        vehicles = road.show([(0, 0)]).vehicles
    assert abs(np.sin(vehicles.headings[0])) < 0.2
    assert vehicles.heading_variances[0] < 0.3


def test_what_one_camera_imagines_on_a_road_that_others_watch_is_dropped(make_road):
    road = make_road(("south", "north", "east"))
    for step in range(120):
        car = [(-14 + step % 40 * 0.7, 0)]
        road.show(car)
    for _ in range(10):
        reports = [road.report("south", [(2, 0), (2, 12)], score=0.7)]
        moment = road.send([*reports, road.report("north", []), road.report("east", [])])
    # Nothing has shown that the others can see the second place, so that vehicle stays.
    np.testing.assert_allclose(moment.vehicles.states[:, :2], [[2, 12]], atol=1.5)


def test_the_car_under_a_camera_is_listed_once_though_a_pole_sees_it(make_road):
    road = make_road(("south",))
    for step in range(15):
        place = (step / 2, 0)
        pose = replace(road.poses["south"], translation=np.array([*place, 1.5]))
        on_car = replace(road.geometries["south"], pose=pose, carrier="car1")
        own = replace(road.report("south", []), camera="car1/front", geometry=on_car)
        moment = road.send([own, road.report("south", [place])])
    assert moment.vehicles.carries_camera.tolist() == [True]


def looks(models, count, role="matcher"):
    width = models[role].card.options["width"]
    vectors = np.random.default_rng(0).normal(size=(count, width))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def described(report, vector, model):
    vectors = np.tile(vector, (len(report.track_ids), 1)).astype(np.float32)
    stamps = np.full(len(vectors), report.stamp_ns)
    return replace(report, coarse=Descriptors.of(model, vectors, stamps))


@pytest.mark.parametrize(
    ("alike", "same_model", "count"), [(True, True, 1), (False, True, 2), (True, False, 2)]
)
def test_uncalibrated_cameras_merge_by_appearance(make_road, alike, same_model, count):
    models = load_models()
    road = make_road(models=models)
    road.geometries = dict.fromkeys(road.poses, CameraGeometry(1280, 720))
    vectors = looks(models, 2)
    hashes = models["embedding"].hash, models["embedding"].hash if same_model else "another"
    for step in range(20):
        south, north = (road.report(name, [(step / 2, 0)]) for name in road.poses)
        moment = road.send(
            [
                described(south, vectors[0], hashes[0]),
                described(north, vectors[0 if alike else 1], hashes[1]),
            ]
        )
    assert len(moment.vehicles) == count
    assert np.isnan(moment.vehicles.states).all()


@pytest.mark.parametrize(("look", "expected_id"), [(0, 1), (1, 2)], ids=["same", "other"])
def test_a_car_gets_its_id_back_across_a_gap_between_views(make_road, look, expected_id):
    models = load_models()
    road = make_road(models=models)
    far = road.geometries["north"]
    road.geometries["north"] = replace(
        far, pose=replace(far.pose, translation=np.add(far.pose.translation, (150, 60, 0)))
    )
    coarse, model = looks(models, 2), models["embedding"].hash
    for step in range(20):
        road.send([described(road.report("south", [(step - 10, 0)]), coarse[0], model)])
    for _ in range(150):
        road.send([road.report("south", [])])
    for step in range(20):
        moment = road.send([described(road.report("north", [(step - 10, 0)]), coarse[look], model)])
    assert moment.vehicles.ids.tolist() == [expected_id]


def test_another_windshield_counts_against_a_twin(make_road):
    models = load_models()
    road = make_road(models=models)
    [body], glasses = looks(models, 1), looks(models, 2, "fine")
    for step in range(20):
        reports = []
        for camera, glass in zip(road.poses, glasses, strict=True):
            report = described(road.report(camera, [(step / 2, 0)]), body, models["embedding"].hash)
            fine = described(report, glass, models["fine"].hash).coarse
            reports.append(replace(report, fine=fine, viewpoints=np.zeros(1, int)))
        road.send(reports)
    assert road.fusion.counts["reranked_pairs"] > 0
    assert sum(moment.observations.evidence[:, 2].sum() for moment in road.moments) < 0


def test_a_looping_bag_starts_anew_with_new_ids(make_road):
    road = make_road()
    for frame in (*range(80), *range(10)):
        road.frame = frame
        moment = road.show([(0, 0)])
    assert abs(moment.stamp_ns - road.now_ns) < 200_000_000
    assert moment.vehicles.ids.tolist() == [2]


def test_a_clock_that_is_hours_off_is_named_and_disturbs_nobody(make_road):
    road = make_road()
    for step in range(20):
        south, north = (road.report(name, [(step / 2, 0)]) for name in road.poses)
        moment = road.send([south, replace(north, stamp_ns=north.stamp_ns + 7200 * 10**9)])
    assert ids_by_camera(moment) == {"north": [1], "south": [1]}
    assert abs(moment.stamp_ns - south.stamp_ns) < 10**8
    assert "north: Its stamps are 7200 s ahead" in road.troubles()


def test_a_pedestrian_is_never_merged_into_a_vehicle_at_the_same_place(make_road):
    road = make_road()
    for _ in range(20):
        car, person = (road.report(name, [(0, 0)]) for name in road.poses)
        ends = road.geometries["north"].pixels(np.array([[0.25, 0, 1.75], [-0.25, 0, 0]]))
        box = np.append(ends[0], ends[1] - ends[0])[None]
        walking = Detections(box, np.array([0.99]), np.array([LABELS.index("pedestrian")]))
        moment = road.send([car, replace(person, detections=walking)])
    assert sorted(LABELS[label] for label in moment.vehicles.labels) == ["car", "pedestrian"]


@pytest.mark.parametrize(
    ("height_m", "lift_m", "listed"), [(1.75, 0, 1), (1.1, 0, 1), (1.75, 1, 1), (1.75, 7.5, 0)]
)
def test_a_pedestrian_is_listed_unless_its_box_is_high_in_the_air(
    height_m, lift_m, listed, make_road
):
    road = make_road(cameras=("south",))
    geometry = road.geometries["south"]
    ends = geometry.pixels(np.array([[-0.25, 0, lift_m + height_m], [0.25, 0, lift_m]]))
    found = Detections(np.append(ends[0], ends[1] - ends[0])[None], np.array([0.8]), np.array([4]))
    for _ in range(20):
        moment = road.send([road.reporter.report("south", road.now_ns, geometry, found)])
    assert len(moment.vehicles) == listed


@pytest.mark.parametrize("height_m", [0, 5])
def test_traffic_on_a_bridge_is_warned_of(make_road, height_m):
    road = make_road(cameras=("south",))
    for frame in range(150):
        crossing = [((0.8 * frame + 15 * car) % 45 - 22.5, 14, height_m) for car in range(3)]
        road.show([*road.circling() * 0.8, *crossing])
    assert ("5 m over the road, as on a bridge" in road.troubles()) == bool(height_m)
    assert bool(road.troubles()) == bool(height_m)
