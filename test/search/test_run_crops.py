import csv
import json
import shutil

import cv2
import pandas as pd
import pytest
from typer.testing import CliRunner

from reid_ros.cli.main import app
from reid_ros.core.boxes import ious
from reid_ros.errors import InputError
from reid_ros.models.bundle import load_models
from reid_ros.recordings.bag import Bag
from reid_ros.search.run_crops import run_crops
from reid_ros.search.vehicle_finder import VehicleFinder

BOX = ["x", "y", "w", "h"]


def reid(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture(scope="module")
def run(rendered_scene, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    reid("replay", rendered_scene / "bag", "--out", folder, "--until", 1)
    return folder


@pytest.fixture(scope="module")
def sighting(run, rendered_scene):
    """The run's largest car in a fixed camera, and a photo of it with its surroundings."""
    boxes = pd.read_csv(run / "final/detections.csv").query("label == 'car'")
    frames = {(f.camera, f.stamp_ns): f for f in Bag(rendered_scene / "bag").frames()}
    boxes = boxes[boxes["x"].between(200, 900) & boxes["y"].between(100, 500)]
    row = boxes.loc[(boxes["w"] * boxes["h"]).idxmax()]
    return row, frames[row.camera, row.stamp_ns].picture()


def test_a_marked_vehicle_is_found_by_id_time_and_camera(run, sighting, tmp_path):
    row, picture = sighting
    cv2.imwrite(str(photo := tmp_path / "photo.png"), picture)
    options = "--box", ",".join(map(str, row[BOX])), "--sheet", tmp_path / "sheet.png", "--top", 3
    found = list(csv.DictReader(reid("search", photo, run, *options).splitlines()))
    assert int(found[0]["vehicle_id"]) == row.vehicle_id
    assert len({match["vehicle_id"] for match in found}) == 3
    assert row.camera in found[0]["cameras"].split()
    assert 0 <= float(found[0]["first_s"]) <= float(found[0]["time_s"]) <= float(found[0]["last_s"])


def test_a_photos_vehicles_are_found_and_a_crop_is_left_whole(sighting):
    (row, picture), finder = sighting, VehicleFinder(load_models()["detector"], "cpu")
    assert ious(row[BOX].to_numpy(float)[None], finder.boxes(picture)).max() > 0.8
    x, y, w, h = row[BOX].astype(int)
    assert finder.boxes(cv2.resize(picture[y : y + h, x : x + w], None, fx=4, fy=4)) is None


def test_a_recording_that_has_moved_is_asked_for(run, rendered_scene, tmp_path):
    moved = shutil.copytree(run, tmp_path / "run")
    (moved / "recording.json").write_text(json.dumps({"sources": ["gone.mcap"]}))
    with pytest.raises(InputError, match=r"gone\.mcap, the run's recording, is missing"):
        run_crops(moved)
    assert run_crops(moved, [rendered_scene / "bag"])
    (moved / "recording.json").unlink()
    with pytest.raises(InputError, match="names no recording with pictures"):
        run_crops(moved)
