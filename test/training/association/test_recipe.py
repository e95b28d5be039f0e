import json

import pytest
from safetensors.numpy import load_file

from reid_ros.errors import InputError
from reid_ros.evaluation.score import score
from reid_ros.fusion.tracking.features import APPEARANCE
from reid_ros.models.bundle import load_models
from training.association.recipe import RECIPE, AssociationSettings
from training.job import NO_DATA, Job


def test_a_model_that_is_fitted_from_nothing_tracks_another_simulator(reid, boxes_scene, tmp_path):
    settings = ["afresh=true", "rounds=2", "scenes=7", "steps=200", "held_out=1"]
    options = [part for setting in settings for part in ("--set", setting)]
    result = reid("train", "association", "--out", tmp_path / "bundle", *options)
    assert "calibration error" in result.stdout, result.stderr
    boxes, cameras = boxes_scene / "boxes.csv", boxes_scene / "cameras.yaml"
    reid(
        "replay",
        boxes,
        "--cameras",
        cameras,
        "--models",
        tmp_path / "bundle",
        "--out",
        tmp_path / "out",
    )
    used = json.loads((tmp_path / "out/summary.json").read_text())["models"]["association"]["hash"]
    assert (
        used
        == load_models(tmp_path / "bundle")["association"].hash
        != load_models()["association"].hash
    )
    assert score(boxes_scene, tmp_path / "out")["idf1"] > 0.7


def test_a_labelled_scene_is_fitted_to_and_marked_so(boxes_scene, tmp_path):
    settings = AssociationSettings(rounds=1, scenes=2, steps=5, held_out=0, learning_rate=1e-4)
    [table] = RECIPE.run(Job(boxes_scene, tmp_path), settings)
    assert table.rows[f"{boxes_scene.name}, fitted to"]["idf1"] > 0.8


def test_appearance_only_leaves_every_other_weight_as_it_was(tmp_path):
    settings = AssociationSettings(rounds=1, scenes=4, steps=5, held_out=0, appearance_only=True)
    RECIPE.run(Job(NO_DATA, tmp_path), settings)
    before, after = (load_file(load_models(at)["association"].weights) for at in (None, tmp_path))
    changed = {name: (after[name] != before[name]).nonzero()[0] for name in before}
    assert changed.pop("first_weight").min() == APPEARANCE
    assert not any(map(len, changed.values()))


def test_a_folder_without_scenes_is_refused(tmp_path):
    with pytest.raises(InputError, match="holds no scene"):
        RECIPE.run(Job(tmp_path / "nothing", tmp_path / "out"), AssociationSettings())
