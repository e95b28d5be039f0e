"""What users stored with a release opens whole."""

import csv
import json

import pytest

from reid_ros.calibration.clicks import read_clicks
from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.evaluation.score import score
from reid_ros.models.bundle import in_torch, load_models
from reid_ros.perception.perception import Perception
from reid_ros.recordings.bag import Bag
from reid_ros.settings import PerceptionSettings, Settings


@pytest.fixture(scope="module")
def released(real_data):
    return real_data / "released/da21e73"


def test_an_adapted_bundle_finds_what_it_did(reid, real_data, released, tmp_path):
    scene, config = real_data / "scenes/roundabout", tmp_path / "config.yaml"
    config.write_text("perception: {spot_check_s: 0}")
    options = "--models", released / "site_models", "--config", config, "--out", tmp_path / "out"
    assert reid("replay", scene / "bag", *options).returncode == 0
    assert score(scene, tmp_path / "out")["idf1"] > 0.85


def test_its_float_weights_load_too(real_data, released):
    settings = Settings(perception=PerceptionSettings(spot_check_s=0))
    perception = Perception(settings, in_torch(load_models(released / "site_models")), "cpu")
    frames = Bag(real_data / "scenes/roundabout/bag").frames()
    assert sum(len(perception.process([next(frames)])[0].detections) for _ in range(4)) >= 4


def test_a_results_bag_is_fused_again(reid, released, tmp_path):
    assert reid("replay", released / "results_bag", "--out", tmp_path).returncode == 0
    reports = list(Bag(released / "results_bag").reports())
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["counts"]["images"] == len(reports) > 0
    with (tmp_path / "vehicles.csv").open() as file:
        assert "car" in {row["label"] for row in csv.DictReader(file)}


def test_a_cameras_file_and_its_clicks_open(released):
    assert len(read_cameras_file(released / "cameras.yaml").cameras) >= 2
    path = released / "cameras.clicks.json"
    stored = json.loads(path.read_text())["cameras"]
    assert {name: len(each.pairs) for name, each in read_clicks(path).cameras.items()} == {
        name: len(each["pairs"]) for name, each in stored.items()
    }
