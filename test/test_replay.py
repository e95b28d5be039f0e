import csv
import json
import signal
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from rclpy.serialization import deserialize_message

from reid_ros.cli.replay import replay
from reid_ros.core.report import Descriptors
from reid_ros.errors import InputError
from reid_ros.evaluation.score import score
from reid_ros.msg import MergedVehicleArray
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.result_bag import ResultBag
from reid_ros.recordings.summary import is_partial


def rows(path):
    with path.open() as file:
        return list(csv.DictReader(file))


def write_boxes(folder, steps, camera="1st pole/a"):
    lines = [f"{step}00000000,{camera},10,20,40,30,0.9,car" for step in range(1, steps + 1)]
    (folder / "boxes.csv").write_text("\n".join(["stamp_ns,camera,x,y,w,h,score,label", *lines]))
    (folder / "cameras.yaml").write_text(f"cameras: {{{camera}: {{width: 640, height: 480}}}}")
    return {"sources": [folder / "boxes.csv"], "cameras": folder / "cameras.yaml"}


@pytest.fixture(scope="module")
def first(boxes_scene, tmp_path_factory):
    out = tmp_path_factory.mktemp("first")
    replay([boxes_scene / "boxes.csv"], out, cameras=boxes_scene / "cameras.yaml", bag=True)
    return out


def test_ros_reads_the_lists_in_the_results_bag(first):
    listed = [
        (str(vehicle.id), round(vehicle.pose.pose.position.x, 3))
        for topic, _, raw in Bag(first / "results_bag").serialized()
        if topic == "/reid/vehicles"
        for vehicle in deserialize_message(raw, MergedVehicleArray).vehicles
    ]
    assert len(listed) > 100
    assert listed == [(row["vehicle_id"], float(row["x"])) for row in rows(first / "vehicles.csv")]


def test_a_bag_of_reports_alone_gives_the_same_list_without_ros(first, boxes_scene, tmp_path):
    code = "import sys; sys.modules['rclpy'] = None; from reid_ros.cli.main import main; main()"
    command = sys.executable, "-c", code, "replay", first / "results_bag", "--out", tmp_path
    subprocess.run(command, check=True)
    # Messages hold boxes in 32 bits, which may tip a close decision.
    ours, theirs = score(boxes_scene, tmp_path), score(boxes_scene, first)
    for name in ("idf1", "merge_recall", "list_error_m"):
        assert ours[name] == pytest.approx(theirs[name], abs=0.03)
    assert "detector" not in json.loads((tmp_path / "summary.json").read_text())["models"]


def test_mot_text_counts_frames_and_pixels_from_one(tmp_path):
    replay(**write_boxes(tmp_path, 9), out=tmp_path / "out", mot=True, bag=True)
    lines = (tmp_path / "out/mot/1st pole%2Fa.txt").read_text().splitlines()
    assert lines[-1] == "9,1,11.0,21.0,40.0,30.0,0.9,-1,-1,-1"
    assert len(lines) == len(rows(tmp_path / "out/detections.csv"))
    assert "/reid/_1st_pole/a/detections" in Bag(tmp_path / "out/results_bag").types


def test_the_summary_has_each_cameras_figures(tmp_path):
    replay(**write_boxes(tmp_path, 9, "north"), out=tmp_path / "out")
    north = json.loads((tmp_path / "out/summary.json").read_text())["cameras"]["north"]
    assert (north["images"], north["rate_hz"], north["calibration"]) == (9, 10, "none")


def test_overwriting_removes_the_former_runs_files_and_no_others(tmp_path):
    given, out = write_boxes(tmp_path, 9), tmp_path / "out"
    replay(**given, out=out, mot=True, bag=True)
    (out / "mot/gt.txt").write_text("mine")
    replay(**given, out=out, overwrite=True)
    assert sorted(str(path.relative_to(out)) for path in out.rglob("*")) == [
        *("detections.csv", "final", "final/detections.csv", "final/summary.json"),
        *("final/trips.csv", "final/vehicles.csv", "mot", "mot/gt.txt", "summary.json"),
        "vehicles.csv",
    ]


def test_neither_another_report_nor_the_runs_own_input_is_replaced(tmp_path):
    given, out = write_boxes(tmp_path, 9), tmp_path / "out"
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match=r"already holds results \(report.html\)"):
        replay(**given, out=tmp_path, report=True)
    replay(**given, out=out, bag=True)
    for source in (out / "detections.csv", out / "results_bag"):
        with pytest.raises(InputError, match="this run's input"):
            replay([source], out, cameras=given["cameras"], overwrite=True)
        assert source.exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_run_leaves_valid_files_that_are_marked_as_partial(tmp_path, number):
    given, out = write_boxes(tmp_path, 5000), tmp_path / "out"
    command = sys.executable, "-m", "reid_ros", "replay", *given["sources"], "--bag", "--mot"
    with subprocess.Popen([*command, "--cameras", given["cameras"], "--out", out]) as process:
        while not (out / "vehicles.csv").exists() or len(rows(out / "vehicles.csv")) < 20:
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number)
    summary, written = json.loads((out / "summary.json").read_text()), rows(out / "detections.csv")
    assert is_partial(out)
    assert all(row["list_stamp_ns"] for row in written)
    assert all(row["existence"] for row in rows(out / "vehicles.csv"))
    if number != signal.SIGKILL:
        assert process.returncode == 128 + number
        assert len(written) == summary["counts"]["detections"]
        bag = Bag(out / "results_bag")
        assert bag.counts["/reid/vehicles"] == summary["counts"]["moments"]
        assert list(bag.troubles) == []


def warnings_of(out):
    return json.loads((out / "summary.json").read_text())["warnings"]


def test_a_sound_run_has_no_warning(first):
    assert warnings_of(first) == []


def test_a_missing_pose_reaches_the_summary_of_a_short_bag_once_with_its_cause(rewrite, tmp_path):
    def change(topic, message):
        if topic == "/tf_static":
            links = [link for link in message.transforms if "northeast" not in link.child_frame_id]
            message = replace(message, transforms=links)
        return [(topic, message)]

    replay([rewrite(change)], tmp_path, until=0.7)
    [warning] = warnings_of(tmp_path)
    assert warning.startswith("northeast: It has no pose for frame 'northeast_optical' in 'map'")


def test_discarded_descriptors_reach_the_summary(first, tmp_path):
    with closing(ResultBag(tmp_path / "bag", "map")) as bag:
        for arrival_ns, report in islice(Bag(first / "results_bag").reports(), 20):
            stamps = np.full(len(report.track_ids), report.stamp_ns)
            foreign = Descriptors.of("other", np.ones((len(stamps), 4), "f") / 2, stamps)
            report = replace(report, coarse=foreign) if report.camera == "northeast" else report
            bag.add_report(report, arrival_ns)
    replay([tmp_path / "bag"], tmp_path / "out")
    [warning] = warnings_of(tmp_path / "out")
    assert warning.startswith("northeast: It uses other models than fusion")


def test_reports_that_an_overloaded_detector_delays_do_not_accuse_the_clock_alone(first, tmp_path):
    reports = list(Bag(first / "results_bag").reports())
    late = [(at + 6 * 10**9 * (report.camera == "northeast"), report) for at, report in reports]
    with closing(ResultBag(tmp_path / "bag", "map")) as bag:
        for arrival_ns, report in sorted(late, key=lambda pair: pair[0]):
            if arrival_ns <= reports[-1][0]:
                bag.add_report(report, arrival_ns)
    replay([tmp_path / "bag"], tmp_path / "out")
    [warning] = [each for each in warnings_of(tmp_path / "out") if "older than the other" in each]
    assert warning.startswith("northeast: Its reports are 6")
    assert "Its perception or its link can't keep up" in warning
