import os
import subprocess
import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from reid_ros.core.report import Detections
from reid_ros.labels import BUS, TRUCK

CUBOID = np.array(list(product((-0.5, 0.5), (-0.5, 0.5), (0, 1))))


def cuboid(road, camera, x, size, label):
    pixels = road.geometries[camera].pixels(CUBOID * size + (x, 0, 0))
    box = np.append(pixels.min(axis=0), np.ptp(pixels, axis=0))
    found = Detections(box[None], np.array([0.95]), np.array([label]))
    return road.reporter.report(camera, road.now_ns, road.geometries[camera], found)


def test_a_long_lorry_is_one_vehicle_of_its_own_length(make_road):
    road = make_road(("south", "east", "north"))
    for step in range(30):
        moment = road.send(
            [cuboid(road, name, step / 2 - 12, (16.5, 2.5, 4), TRUCK) for name in road.poses]
        )
    assert moment.vehicles.ids.tolist() == [1]
    assert moment.vehicles.sizes[0, 0] == pytest.approx(16.5, abs=2)
    assert moment.vehicles.states[0, :2] == pytest.approx((2.5, 0), abs=1)


def test_a_bus_with_a_camera_at_its_windscreen_is_listed_once(make_road):
    road = make_road(("south", "north", "west"))
    for step in range(30):
        x = step / 2 - 10
        pose = replace(road.poses["west"], translation=np.array([x + 5.7, 0, 2.5]))
        on_bus = replace(road.geometries["west"], pose=pose, carrier="bus1")
        own = replace(road.report("west", []), camera="bus1/front", geometry=on_bus)
        moment = road.send(
            [own, *(cuboid(road, n, x, (12, 2.5, 3.1), BUS) for n in ("south", "north"))]
        )
    assert moment.vehicles.carries_camera.tolist() == [True]
    assert moment.vehicles.states[0, :2] == pytest.approx((x, 0), abs=1.5)


def test_a_strict_merge_probability_does_not_keep_a_vehicle_from_its_id(make_road):
    road = make_road(("south",), merge_probability=0.999)
    for step in range(45):
        moment = road.show([] if 20 <= step < 35 else [(-15 + 0.6 * step, 0)])
    assert moment.vehicles.ids.tolist() == [1]


ODD_INPUT = """
import numpy as np
from reid_ros.fusion.fusion import Fusion
from reid_ros.fusion.hindsight.hindsight import with_hindsight
from reid_ros.fusion.tracking.model import AssociationModel
from reid_ros.models.bundle import load_models
from reid_ros.pipeline import fused
from reid_ros.settings import FusionSettings
from training.association.scenes import simulated_scene

model = AssociationModel.load(load_models()["association"])
for seed in range(12):
    scene, rng = simulated_scene(seed), np.random.default_rng(seed)
    for _, report in scene.reports:
        boxes = report.detections.boxes
        odd = rng.random(len(boxes)) < 0.1 * (seed % 2)
        boxes[odd] = np.exp(rng.uniform((-3, -3, -4, -4), 7, (odd.sum(), 4)))
        report.track_ids[:] += rng.integers(2**62) * (rng.random() < 0.1)
    fusion = Fusion(FusionSettings(merge_probability=0.5 + seed / 25), model, scene.likeness)
    live = list(fused(fusion, scene.reports))
    for moment in (*live, *with_hindsight(live)):
        listed, seen = moment.vehicles, moment.observations
        assert len({*listed.ids}) == len(listed)
        assert {*seen.vehicle_ids} <= {*listed.ids}
        assert len({*zip(seen.cameras, seen.vehicle_ids)}) == len(seen)
        assert np.isfinite(listed.sizes).all() and np.isfinite(listed.headings).all()
        placed = listed[~np.isnan(listed.states[:, 0])]
        assert np.isfinite(placed.states).all() and np.isfinite(placed.covariances).all()
print("sound")
"""


@pytest.mark.slow
def test_random_sites_and_absurd_boxes_give_sound_lists_and_stay_within_the_arrays(tmp_path):
    checked = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    result = subprocess.run(
        [sys.executable, "-c", ODD_INPUT], env=checked, capture_output=True, text=True
    )
    assert result.stdout == "sound\n", result.stderr
