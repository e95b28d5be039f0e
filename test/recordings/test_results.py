import csv
import json

import pytest

from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.cameras.site import Site
from reid_ros.recordings.sources import open_source
from reid_ros.replay import replay_source
from reid_ros.settings import Settings


def replay(tmp_path, camera, advance=lambda: None):
    rows = [f"{step}00000000,{camera},10,10,40,30,0.9,car" for step in range(1, 80)]
    (tmp_path / "boxes.csv").write_text("\n".join(["stamp_ns,camera,x,y,w,h,score,label", *rows]))
    site = Site(CamerasFile(cameras={camera: {"width": 640, "height": 480}}))
    replay_source(open_source([tmp_path / "boxes.csv"], site), Settings(), {}, tmp_path, advance)


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def test_an_uncalibrated_vehicle_is_listed_with_an_empty_position(tmp_path):
    replay(tmp_path, "north")
    listed = {(row["vehicle_id"], row["x"], row["vy"]) for row in rows(tmp_path / "vehicles.csv")}
    assert listed == {("1", "", "")}


def test_a_cameras_name_stays_text(tmp_path):
    replay(tmp_path, "=1+1")
    assert {row["camera"] for row in rows(tmp_path / "detections.csv")} == {"'=1+1"}


def test_an_interrupted_run_leaves_valid_files_that_are_marked_as_partial(tmp_path):
    steps = iter(range(60))  # Past the seconds that are previewed.

    def interrupt():
        if next(steps, None) is None:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        replay(tmp_path, "north", interrupt)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["complete"] is False
    assert len(rows(tmp_path / "detections.csv")) == summary["counts"]["detections"] > 0
