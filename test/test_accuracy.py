"""Accuracy is a regression test. Each floor is a little below the figure reached."""

import math
import subprocess
import sys

import pytest

from benchmarks.accuracy import HARD
from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.site import Site
from reid_ros.evaluation.score import score
from reid_ros.models.bundle import LARGE, load_models
from reid_ros.recordings.sources import open_source
from reid_ros.replay import replay_source
from reid_ros.settings import Settings
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene


def assert_reaches(scene, out, models=None, most_ids=math.inf, **floors):
    if (scene / "bag").exists():
        source = open_source([scene / "bag"], Site())
    else:
        source = open_source([scene / "boxes.csv"], Site(read_cameras_file(scene / "cameras.yaml")))
    replay_source(source, Settings(), load_models(models), out, lambda: None)
    figures = score(scene, out)
    assert figures["repeated_ids"] == 0
    assert figures["ids_per_vehicle"] <= most_ids
    assert {name: figures[name] for name in floors if figures[name] < floors[name]} == {}


def test_light_synthetic_traffic(boxes_scene, tmp_path):
    assert_reaches(boxes_scene, tmp_path, idf1=0.92, merge_precision=0.99, list_idf1=0.85)


def test_a_synthetic_rush_hour_with_noisy_poses(tmp_path):
    scenario = Scenario(seed=7, fixed_cameras=4, moving_cameras=4, vehicles=60, pose_noise_m=1.5)
    write_scene(scenario, tmp_path / "scene", render=False)
    assert_reaches(tmp_path / "scene", tmp_path, idf1=0.84, merge_precision=0.98, merge_recall=0.83)


def test_cityflow(real_data, tmp_path):
    scene = real_data / "scenes/cityflow_s01"
    floors = {"idf1": 0.96, "merge_precision": 0.995, "merge_recall": 0.95, "box_recall": 0.99}
    assert_reaches(scene, tmp_path, most_ids=1.55, **floors)
    final = score(scene, tmp_path / "final")
    assert final["idf1"] > 0.98
    assert final["ids_per_vehicle"] < 1.15
    assert final["repeated_ids"] == 0


@pytest.mark.parametrize("name", HARD)
def test_hard_traffic_of_another_simulator(real_data, tmp_path, name):
    tool = real_data / "tools/hard_traffic.py"
    subprocess.run([sys.executable, tool, tmp_path, name], check=True)
    assert_reaches(tmp_path / name, tmp_path / "out", most_ids=1.3, idf1=0.92, merge_precision=0.99)


def test_a_roadside_camera_and_a_car(real_data, tmp_path):
    # The cameras share seven vehicles, so one wrong merge costs a quarter of the precision.
    floors = {"box_recall": 0.8, "merge_precision": 0.7, "true_pairs": 38, "idf1": 0.78}
    assert_reaches(real_data / "scenes/v2i", tmp_path, merge_recall=0.65, **floors)


def test_a_roadside_camera_and_a_car_with_the_large_detector(real_data, tmp_path):
    floors = {"box_recall": 0.8, "merge_precision": 0.6, "true_pairs": 35, "idf1": 0.75}
    assert_reaches(real_data / "scenes/v2i", tmp_path, LARGE, **floors)


def test_the_roundabout(real_data, tmp_path):
    floors = {"idf1": 0.88, "list_idf1": 0.93, "merge_precision": 0.99, "merge_recall": 0.95}
    assert_reaches(real_data / "scenes/roundabout", tmp_path, **floors)


def test_dense_traffic_in_small_pictures(real_data, tmp_path):
    assert_reaches(real_data / "scenes/london_queue", tmp_path / "queue", idf1=0.6)
    assert_reaches(real_data / "scenes/london_lorries", tmp_path / "lorries", idf1=0.73)
