"""--since, --until and --rate, on one camera's ten images at 5 Hz in every kind of source."""

import csv
import json
from contextlib import closing

import av
import cv2
import numpy as np
import pytest

from reid_ros.cameras.frame import Frame
from reid_ros.cli.replay import replay
from reid_ros.core.report import Detections
from reid_ros.errors import InputError
from reid_ros.perception.reporter import Reporter
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.bag_writer import BagWriter
from reid_ros.recordings.excerpt import Cutter, Excerpt
from reid_ros.recordings.result_bag import ResultBag
from reid_ros.settings import PerceptionSettings

START_NS, PERIOD_NS = 1_700_000_000 * 10**9, 200_000_000
STAMPS_NS = [START_NS + number * PERIOD_NS for number in range(10)]
BOX = 600, 400, 80, 60


def write_bag(folder, frame):
    with BagWriter(folder / "bag") as bag:
        for stamp_ns in STAMPS_NS:
            bag.write_image("north", stamp_ns, frame.picture(), frame.geometry.lens)
    return {"sources": [folder / "bag"]}


def write_video(folder, frame):
    with av.open(folder / "north.mp4", "w") as container:
        video = container.add_stream("libx264", 5, {"preset": "ultrafast"})
        video.codec_context.width, video.codec_context.height = 1280, 720
        for each in [
            *(av.VideoFrame.from_ndarray(frame.picture(), "bgr24") for _ in STAMPS_NS),
            None,
        ]:
            container.mux(video.encode(each))
    return {"sources": [folder / "north.mp4"], "start": [f"north={START_NS // 10**9}"]}


def write_pictures(folder, frame):
    (folder / "north").mkdir()
    for stamp_ns in STAMPS_NS:
        cv2.imwrite(str(folder / f"north/{stamp_ns}.jpg"), frame.picture())
    return {"sources": [folder / "north"]}


def write_boxes(folder, _):
    lines = [",".join(map(str, (stamp_ns, "north", *BOX, 0.95, "car"))) for stamp_ns in STAMPS_NS]
    (folder / "boxes.csv").write_text("\n".join(["stamp_ns,camera,x,y,w,h,score,label", *lines]))
    (folder / "cameras.yaml").write_text("cameras: {north: {width: 1280, height: 720}}")
    return {"sources": [folder / "boxes.csv"], "cameras": folder / "cameras.yaml"}


def write_reports(folder, frame):
    reporter = Reporter(PerceptionSettings())
    found = Detections(np.array([BOX], float), np.array([0.95]), np.array([0]))
    with closing(ResultBag(folder / "bag", "map")) as bag:
        for stamp_ns in STAMPS_NS:
            report = reporter.report("north", stamp_ns, frame.geometry.uncalibrated(), found)
            bag.add_report(report, stamp_ns)
    return {"sources": [folder / "bag"]}


@pytest.fixture(scope="module")
def frame(rendered_scene):
    return next(each for each in Bag(rendered_scene / "bag").frames() if each.camera == "northeast")


@pytest.mark.parametrize(
    ("write", "pictures"),
    [(write_bag, 4), (write_video, 4), (write_pictures, 4), (write_boxes, 0), (write_reports, 0)],
)
def test_every_source_gives_the_same_part_under_its_own_frame_numbers(
    write, pictures, frame, tmp_path
):
    out, part = tmp_path / "out", {"since": 0.3, "until": 1.7, "rate": 2.5}
    replay(**write(tmp_path, frame), **part, out=out, mot=True, report=True)
    summary = json.loads((out / "summary.json").read_text())
    north = summary["cameras"]["north"]
    assert (north["images"], north["rate_hz"], north["first_stamp_ns"]) == (4, 2.5, STAMPS_NS[2])
    assert not any("lost" in warning for warning in summary["warnings"])
    with (out / "detections.csv").open() as file:
        stamps_ns = [int(row["stamp_ns"]) for row in csv.DictReader(file)]
    numbers = [int(line.split(",")[0]) for line in (out / "mot/north.txt").read_text().split()]
    assert numbers == [STAMPS_NS.index(stamp_ns) + 1 for stamp_ns in stamps_ns]
    assert {7, 9} <= set(numbers) <= {3, 5, 7, 9}
    assert (out / "report.html").read_text().count('id="data-film-') == pictures


def test_a_late_part_of_a_bag_keeps_the_poses_that_came_before_it(rendered_scene, tmp_path):
    replay([rendered_scene / "bag"], tmp_path, since=1.5)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert [each["calibration"] for each in summary["cameras"].values()] == ["lens and pose"] * 3


@pytest.mark.parametrize(("own_hz", "rate_hz"), [(30, 5), (25, 10), (10, 10), (5, 10)])
def test_the_rate_holds_despite_jitter_and_each_camera_has_its_own_count(own_hz, rate_hz):
    seconds = np.arange(60 * own_hz) + np.random.default_rng(0).uniform(-0.1, 0.1, 60 * own_hz)
    stamps_ns = (seconds / own_hz * 1e9).astype(int).tolist()
    frames = [Frame(camera, at, at, None, None) for at in stamps_ns for camera in "ab"]
    kept = [frame.camera for frame in Cutter(Excerpt(rate_hz=rate_hz)).frames(frames)]
    assert kept.count("a") == kept.count("b") == pytest.approx(60 * min(own_hz, rate_hz), abs=1)


@pytest.mark.parametrize(
    ("part", "message"),
    [({"since": 5}, "no image between --since and --until"), ({"since": 1, "until": 1}, "after")],
)
def test_a_part_that_holds_nothing_is_refused(tmp_path, part, message):
    with pytest.raises(InputError, match=message):
        replay(**write_boxes(tmp_path, None), **part, out=tmp_path / "out")
