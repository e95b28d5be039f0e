"""One site is adapted to, from a simulator's bag, and its bundle is then used."""

import json
from dataclasses import replace

import numpy as np
import pytest

from reid_ros.evaluation.score import score
from reid_ros.models.bundle import load_models, read_bundle
from reid_ros.perception.perception import Perception
from reid_ros.recordings.bag import Bag
from reid_ros.settings import PerceptionSettings, Settings
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene
from training.data.layouts import read_dataset

UNTIL_S = 8.5


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    scenario = Scenario(
        seed=3, fixed_cameras=3, moving_cameras=0, vehicles=20, seconds=12, rate_hz=2
    )
    write_scene(scenario, folder)
    return folder


@pytest.fixture(scope="module")
def bundle(reid, scene):
    options = "--out", scene / "models", "--until", UNTIL_S, "--steps", 20, "--export"
    result = reid("adapt", scene / "bag", *options)
    assert result.returncode == 0, result.stderr
    return scene / "models"


def test_the_bundle_finds_and_merges_vehicles_in_later_footage(reid, scene, bundle, tmp_path):
    assert reid("replay", scene / "bag", "--models", bundle, "--out", tmp_path).returncode == 0
    figures = score(scene, tmp_path, UNTIL_S)
    assert figures["box_recall"] > 0.6
    assert figures["merge_precision"] > 0.9
    assert figures["merge_recall"] > 0.5
    used = json.loads((tmp_path / "summary.json").read_text())["models"]
    assert used["detector"]["architecture"] == "pyramid_detector"
    assert used["embedding"]["architecture"] == "mobile_descriptor"


def test_int8_is_used_only_where_it_agrees_with_floats(bundle):
    tables = {table["title"]: table for table in json.loads((bundle / "results.json").read_text())}
    agreements = tables["int8 against floats"]["rows"]["agreement"]
    assert agreements["detector"] > 0.8
    for role, agreement in agreements.items():
        assert bool(read_bundle(bundle)[role].card.quantized) == (agreement >= 0.97)


def test_the_identities_are_exported_for_the_recipes_and_no_other_picture_is_stored(bundle):
    records = read_dataset(bundle / "identities").train
    assert all(record.model_labelled for record in records)
    assert len({record.identity for record in records}) >= 6
    assert len({record.camera for record in records}) == 3
    others = {path.suffix for path in bundle.iterdir() if path.name != "identities"}
    assert others == {".json", ".md", ".safetensors"}


def test_a_changed_view_is_reported_and_an_unchanged_one_is_not(scene, bundle):
    settings = Settings(perception=PerceptionSettings(spot_check_s=0.01))
    perception = Perception(settings, load_models(bundle), "cpu")
    changed, unchanged, _ = sorted(Bag(scene / "bag").cameras)
    for frame in list(Bag(scene / "bag").frames())[-6:]:
        if frame.camera == changed:
            foggy = (frame.picture() * 0.1 + 190).astype(np.uint8)
            frame = replace(frame, picture=foggy.copy, encoded=None)
        perception.process([frame])
        perception.close()
    assert "going blind" in perception.warnings()[changed]
    assert unchanged not in perception.warnings()
