import json
import subprocess
import sys

import pytest

from reid_ros.errors import InputError
from reid_ros.evaluation.score import score

FILES = {
    "cameras.yaml": "cameras: {a: {width: 99, height: 99}, b: {width: 99, height: 99}}",
    "labels.csv": """stamp_ns,camera,identity,x,y,w,h,ignore
        100,a,1,0,0,10,10,0
        100,a,2,50,0,10,10,0
        100,a,-1,80,80,19,19,1
        101,b,1,0,50,10,10,0
        101,b,2,50,50,10,10,0
        200,a,1,0,0,10,10,0""",
    "detections.csv": """stamp_ns,camera,vehicle_id,x,y,w,h
        100,a,7,0,0,10,10
        100,a,8,50,0,10,10
        100,a,9,85,85,9,9
        101,b,7,0,50,10,10
        101,b,6,50,50,10,10
        101,b,5,20,20,10,10""",
    "world.csv": "stamp_ns,identity,x,y,ignore\n100,1,0,0,0\n100,2,9,0,0\n200,1,1,0,0",
    "vehicles.csv": "stamp_ns,vehicle_id,x,y\n100,7,0,1\n100,8,9,4\n100,6,,\n200,7,1,1",
}


@pytest.fixture
def scene(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def test_a_case_worked_by_hand(scene):
    figures = score(scene, scene)
    del figures["hota"]
    assert figures == {
        "box_recall": 0.8,
        "box_precision": 0.8,
        "merge_precision": 1.0,
        "merge_recall": 0.5,
        "merge_f1": 0.6667,
        "true_pairs": 2,
        "labelled_pairs": 2,
        "idf1": 0.6,
        "ids_per_vehicle": 1.5,
        "mota": 0.4,
        "list_recall": 0.6667,
        "list_precision": 0.6667,
        "list_idf1": 0.6667,
        "list_error_m": 1.0,
        "list_error_p90_m": 1.0,
        "repeated_ids": 0,
    }


def test_results_with_no_rows_score_zero(scene):
    for name in ("detections.csv", "vehicles.csv"):
        (scene / name).write_text(FILES[name].splitlines()[0])
    figures = score(scene, scene)
    assert (figures["idf1"], figures["hota"], figures["list_error_m"]) == (0, 0, None)


def test_stamps_that_are_not_the_images_own_are_refused(scene):
    (scene / "detections.csv").write_text(FILES["detections.csv"].replace("100,", "103,"))
    with pytest.raises(InputError, match="a's stamps"):
        score(scene, scene)


@pytest.mark.parametrize("since", [0, 5])
def test_the_figures_equal_those_of_the_real_scenes_referee(
    real_data, boxes_scene, reid, tmp_path, since
):
    cameras = boxes_scene / "cameras.yaml"
    reid("replay", boxes_scene / "boxes.csv", "--cameras", cameras, "--out", tmp_path, check=True)
    ours = json.loads(reid("evaluate", tmp_path, "--labels", boxes_scene, "--since", since).stdout)
    command = [
        sys.executable,
        real_data / "tools/score.py",
        boxes_scene,
        tmp_path,
        f"--since={since}",
    ]
    theirs = json.loads(subprocess.check_output(command))
    assert {name: ours[name] for name in theirs} == theirs
