import csv
import json

import numpy as np
import pytest

from reid_ros.cameras.pose import IDENTITY
from reid_ros.evaluation.score import score
from reid_ros.recordings.bag_writer import BagWriter


def assert_refused(result, *words):
    assert result.returncode == 2
    [line] = result.stderr.splitlines()
    assert all(word in line for word in words), line


def test_a_bag_gives_the_fixed_files(reid, rendered_scene, tmp_path):
    options = "--out", tmp_path, "--report", "--labels", rendered_scene
    result = reid("replay", rendered_scene / "bag", *options)
    assert result.returncode == 0, result.stderr
    assert "30/30" in result.stderr
    assert (tmp_path / "report.html").read_text().count('id="data-film-') == 30
    for name, columns in (
        ("detections.csv", "stamp_ns,camera,vehicle_id,x,y,w,h,score,label,"),
        ("vehicles.csv", "stamp_ns,vehicle_id,x,y,vx,vy,label,"),
    ):
        assert (tmp_path / name).read_text().startswith(columns)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (summary["complete"], summary["counts"]["images"]) == (True, 30)
    assert summary["models"]["detector"]["architecture"] == "pyramid_detector"
    assert {"decode", "detect", "describe", "fuse"} < set(summary["ms_per_image"])
    figures = score(rendered_scene, tmp_path)
    assert figures["idf1"] > 0.7
    assert figures["merge_precision"] > 0.95
    with (tmp_path / "detections.csv").open() as file:
        probabilities = np.array([row["match_probability"] for row in csv.DictReader(file)], float)
    assert ((probabilities > 0.3) & (probabilities <= 1)).all()


def test_results_are_replaced_only_when_asked_and_come_out_the_same(reid, boxes_scene, tmp_path):
    command = "replay", boxes_scene / "boxes.csv", "--cameras", boxes_scene / "cameras.yaml"
    reid(*command, "--out", tmp_path, check=True)
    first = (tmp_path / "vehicles.csv").read_bytes()
    assert_refused(reid(*command, "--out", tmp_path), "already holds results")
    reid(*command, "--out", tmp_path, "--overwrite", check=True)
    assert (tmp_path / "vehicles.csv").read_bytes() == first


@pytest.fixture(params=["replay", "launch"])
def run(request, reid, tmp_path):
    def run(bag, config=None):
        if request.param == "launch":
            return reid("launch", f"bag:={bag}", f"config:={config or ''}")
        return reid(
            "replay", bag, "--out", tmp_path / "out", *(["--config", config] * bool(config))
        )

    yield run
    assert not (tmp_path / "out").exists()


def test_a_missing_bag_is_one_plain_message(run, tmp_path):
    assert_refused(run(tmp_path / "nowhere"), "nowhere", "no such bag")


def test_a_file_that_is_no_bag_is_one_plain_message(run, tmp_path):
    (tmp_path / "broken.mcap").write_bytes(b"not a bag at all")
    assert_refused(run(tmp_path / "broken.mcap"), "broken.mcap", "can't be read as a bag")


def test_a_bag_without_images_is_one_plain_message(run, tmp_path):
    with BagWriter(tmp_path / "bag") as bag:
        bag.write_transforms(10**9, [("map", "north", IDENTITY)], static=True)
    assert_refused(run(tmp_path / "bag"), "no camera images", "/tf_static")


def test_a_wrong_setting_is_one_plain_message(run, rendered_scene, tmp_path):
    (tmp_path / "config.yaml").write_text("fusion: {deadline: 1}")
    assert_refused(run(rendered_scene / "bag", tmp_path / "config.yaml"), "fusion.deadline_s")
