import csv
import re
import subprocess
import sys
from itertools import groupby, islice
from pathlib import Path

import cv2
import numpy as np
import pytest

from reid_ros import InputError, VehicleTracker
from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.recordings.bag import Bag

PICTURE = np.zeros((72, 128, 3), np.uint8)


@pytest.fixture(scope="module")
def frames(rendered_scene):
    """By camera, its first three."""
    ordered = sorted(Bag(rendered_scene / "bag").frames(), key=lambda frame: frame.camera)
    return {name: list(islice(own, 3)) for name, own in groupby(ordered, lambda f: f.camera)}


@pytest.fixture(scope="module")
def tracker(rendered_scene):
    with VehicleTracker(rendered_scene / "cameras.yaml", {"perception.spot_check_s": 0.0}) as made:
        yield made


def truth(scene, stamp_ns):
    with (scene / "world.csv").open() as file:
        rows = list(csv.DictReader(file))
    now = min((row["stamp_ns"] for row in rows), key=lambda stamp: abs(int(stamp) - stamp_ns))
    return np.array([(row["x"], row["y"]) for row in rows if row["stamp_ns"] == now], float)


def test_the_documented_snippet_merges_two_videos(rendered_scene, frames, tmp_path, monkeypatch):
    page = (Path(__file__).parents[1] / "docs/python.md").read_text()
    snippet = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    file = read_cameras_file(rendered_scene / "cameras.yaml")
    fixed = [name for name, entry in file.cameras.items() if entry.pose]
    renamed = dict(zip(("north", "south"), fixed, strict=True))
    entries = {new: file.cameras[old] for new, old in renamed.items()}
    file.model_copy(update={"cameras": entries}).write(tmp_path / "cameras.yaml")
    monkeypatch.chdir(tmp_path)
    for new, old in renamed.items():
        video = cv2.VideoWriter(f"{new}.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 5, (1280, 720))
        for frame in frames[old]:
            video.write(frame.picture())
        video.release()

    printed = []
    exec(snippet, {"print": lambda *values: printed.append(values)})

    assert len(snippet.splitlines()) <= 12
    merged = {id_: place for id_, _, place, cameras in printed if len(cameras) == 2}
    real = truth(rendered_scene, frames[fixed[0]][-1].stamp_ns)
    errors = [np.linalg.norm(real - place, axis=1).min() for place in merged.values()]
    assert len(errors) >= 2
    assert np.median(errors) < 2


def test_a_moving_camera_places_its_vehicle_from_a_reused_buffer(tracker, frames):
    name, own = next((name, own) for name, own in frames.items() if "/" in name)
    buffer = np.empty_like(own[0].picture())
    for frame in own:
        buffer[:] = frame.picture()
        pose = [*frame.geometry.pose.translation, *frame.geometry.pose.quaternion]
        vehicles = tracker.update({name: buffer}, frame.stamp_ns, {name: pose})
        buffer[:] = 0
    (row,) = np.flatnonzero(tracker.moment.vehicles.carries_camera)
    assert vehicles[row].position == pytest.approx(pose[:2], abs=4)
    with pytest.raises(InputError, match="Stamps must rise"):
        tracker.update({name: buffer}, frame.stamp_ns)


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (None, "is None"),
        ([[1]], "a list, not a NumPy array"),
        (PICTURE / 255, "is float64 of shape"),
        (PICTURE[..., 0], r"shape \(72, 128\), but"),
        (PICTURE.transpose(2, 0, 1), r"shape \(3, 72, 128\), but"),
        (PICTURE[:0], "128x0"),
    ],
)
def test_a_wrong_array_is_named(tracker, frames, picture, message):
    with pytest.raises(InputError, match=message):
        tracker.update({max(frames): picture}, 2**62)


def test_other_mistakes_are_named(tracker, frames):
    moving = next(name for name in frames if "/" in name)
    fixed = next(name for name in frames if "/" not in name)
    for arguments, message in [
        ((PICTURE, 2**62), "must be a dict"),
        (({fixed: PICTURE}, 1.5), "whole nanoseconds"),
        (({fixed + "x": PICTURE}, 2**62), f"Did you mean '{fixed}'"),
        (({moving: PICTURE}, 2**62, {moving: np.eye(4)}), "a pose is x, y, z"),
        (({fixed: PICTURE}, 2**62, {fixed: (0, 0, 5, 0, 0, 0, 1)}), "neither a pose"),
    ]:
        with pytest.raises(InputError, match=message):
            tracker.update(*arguments)


def test_importing_the_package_loads_nothing_else():
    code = "import sys, reid_ros; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_own_boxes_take_the_place_of_the_detector_and_get_descriptors(frames):
    pictures = dict.fromkeys("ab", next(iter(frames.values()))[0].picture())
    box = (600.0, 300.0, 200.0, 120.0)
    given = {"a": [(*box, 0.9, "truck"), (5, 5, 40, 40, 0.9, "dog")], "b": np.array([(*box, 1, 7)])}
    with VehicleTracker() as tracker:
        for step in range(8):
            vehicles = tracker.update(pictures, step * 200_000_000, boxes=given)
        assert {vehicle.label for vehicle in vehicles} == {"truck"}
        assert [seen for v in vehicles for seen in v.boxes.values()] == [box] * 2
        # Without calibration, only descriptors can make one camera's track another's candidate.
        verdicts = tracker.moment.record.verdicts
        assert ((verdicts["other"] > 0) | (verdicts["watchers"] == 2)).all()
        tracker.update({"a": pictures["a"]}, 1_600_000_000, boxes={"a": []})
        assert not len(tracker.moment.observations)


@pytest.mark.parametrize(
    ("boxes", "cause"),
    [
        ([(1, 2, 3, 4, 0.9, "car")], "must be a dict"),
        ({"elsewhere": []}, "of pictures' cameras"),
        ({"north": [(1, 2, 3, 4)]}, "x, y, width, height, score and class"),
        ({"north": [(1, 2, 3, 4, 90, "car")]}, "between 0 and 1"),
    ],
)
def test_bad_boxes_are_refused_with_the_cause(tracker, frames, boxes, cause):
    camera = next(iter(frames))
    if isinstance(boxes, dict) and "north" in boxes:
        boxes = {camera: boxes["north"]}
    with pytest.raises(InputError, match=cause):
        tracker.update({camera: PICTURE}, 2**62, boxes=boxes)
