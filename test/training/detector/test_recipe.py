"""A user's folder of simulated pictures, of which only half the boxes are labelled."""

import csv
import json

import cv2
import pytest

from reid_ros.errors import InputError
from reid_ros.evaluation.score import score
from reid_ros.models.bundle import load_models, read_bundle
from reid_ros.recordings.bag import Bag


@pytest.fixture(scope="module")
def folder(rendered_scene, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    (folder / "classes.txt").write_text("Fahrzeug\n")
    with (rendered_scene / "labels.csv").open() as file:
        rows = list(csv.DictReader(file))[::2]
    for number, frame in enumerate(Bag(rendered_scene / "bag").frames()):
        cv2.imwrite(str(folder / f"{number}.jpg"), picture := frame.picture())
        height, width = picture.shape[:2]
        lines = [
            f"0 {(x + w / 2) / width} {(y + h / 2) / height} {w / width} {h / height}\n"
            for row in rows
            if (row["camera"], int(row["stamp_ns"])) == (frame.camera, frame.stamp_ns)
            for x, y, w, h in [[float(row[key]) for key in "xywh"]]
        ]
        (folder / f"{number}.txt").write_text("".join(lines))
    return folder


def test_classes_that_name_no_road_user_are_refused(train, folder, tmp_path):
    with pytest.raises(InputError, match="none of its classes is a road user: 'Fahrzeug'"):
        train("detector", folder, tmp_path, {})


def test_a_tuned_detector_is_a_bundle_that_finds_the_vehicles(
    reid, folder, rendered_scene, tmp_path
):
    config, out = tmp_path / "config.yaml", tmp_path / "models"
    config.write_text("sets: [{classes: {Fahrzeug: vehicle}, near: true}]\nsimulated: 10")
    options = "--data", folder, "--config", config, "--set", "schedule.steps=10", "--out", out
    result = reid("train", "detector", *options)
    assert result.returncode == 0, result.stderr
    assert read_bundle(out)["detector"].hash != load_models()["detector"].hash
    [table] = json.loads((out / "results.json").read_text())
    assert table["rows"]["detector"]["int8's agreement"] > 0.9
    replay = reid("replay", rendered_scene / "bag", "--models", out, "--out", tmp_path / "run")
    assert replay.returncode == 0
    assert score(rendered_scene, tmp_path / "run")["box_recall"] > 0.7
