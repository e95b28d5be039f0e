import json

import numpy as np
import pytest

from reid_ros.calibration.clicks import Clicks
from reid_ros.calibration.map_image import MapImage
from reid_ros.calibration.target_file import TargetFile
from reid_ros.calibration.views import View
from reid_ros.calibration.workbench import Workbench
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.errors import InputError

TRIANGLE = [[0, 0], [90, 0], [0, 90]]


def bench_of(folder, camera="north", size=(1280, 720), map_hash="0"):
    views = {camera: View(CameraGeometry(*size), np.zeros((1, 1, 3), np.uint8))}
    return Workbench(views, MapImage("a.png", map_hash, (9, 9), b""), TargetFile(folder / "c.yaml"))


@pytest.fixture
def clicked(tmp_path, pole):
    """A bench with eight points and an area, on a map of 10 pixels a metre."""
    bench = bench_of(tmp_path)
    clicks = bench.state()["clicks"]
    clicks["scale"] |= {"by": "degrees", "marks": [[0, 0], [0, -1111.32]]}
    clicks["scale"]["degrees"] = "45, 7", "45.001, 7"
    pairs = zip(pole.pixels(pole.places).tolist(), (pole.places * (10, -10)).tolist(), strict=True)
    clicks["cameras"]["north"]["pairs"] = [{"picture": a, "map": b} for a, b in pairs]
    clicks["cameras"]["north"]["ignore"] = [TRIANGLE, [[5, 5]]]
    bench.update(Clicks.model_validate(clicks))
    return bench


def save(bench):
    return bench.save(bench.state()["clicks"]["revision"])


def test_saving_writes_the_origin_and_leaves_nothing_unsaved(tmp_path, clicked):
    assert clicked.unsaved()
    assert not save(clicked)["unsaved"]
    file = TargetFile(tmp_path / "c.yaml").read()
    assert (file.origin.latitude, file.origin.longitude) == (45, 7)
    assert np.array(file.cameras["north"].ignore).tolist() == [TRIANGLE]


def test_areas_that_were_edited_in_the_file_are_not_put_back(tmp_path, clicked):
    save(clicked)
    path = tmp_path / "c.yaml"
    path.write_text(path.read_text().replace("[90.0, 0.0]", "[70.0, 0.0]"))
    assert save(clicked)["cameras"][0]["ignore"] == [[[0, 0], [70, 0], [0, 90]]]


def test_clicks_outlast_a_run_on_other_cameras_and_follow_another_size(tmp_path, clicked, pole):
    save(bench_of(tmp_path, camera="south"))
    [camera] = bench_of(tmp_path, size=(640, 360)).state()["cameras"]
    assert "from 8 points" in camera["summary"]
    assert camera["residuals"][0]["picture"] == pytest.approx(
        pole.pixels(pole.places)[0] / 2 - 0.25, abs=0.3
    )


def test_clicks_on_another_map_or_in_a_broken_file_are_not_overwritten(tmp_path, clicked):
    with pytest.raises(InputError, match=r"another map, then called a\.png"):
        bench_of(tmp_path, map_hash="1")
    broken = clicked.clicks_path.read_text()[:-5]
    clicked.clicks_path.write_text(broken)
    with pytest.raises(InputError, match="Invalid JSON"):
        bench_of(tmp_path)
    assert clicked.clicks_path.read_text() == broken


def rescale(bench, **scale):
    clicks = bench.state()["clicks"]
    clicks["scale"] |= scale
    return bench.update(Clicks.model_validate(clicks))


def origin_in(folder):
    origin = TargetFile(folder / "c.yaml").read().origin
    return origin and (origin.latitude, origin.longitude)


def test_the_origin_follows_the_zero_when_the_scale_changes(tmp_path, clicked):
    save(clicked)
    rescale(clicked, by="metres", metres=("0, 22", "0, 133.132"))
    assert not save(clicked)["unsaved"]
    # A degree of latitude at 45 degrees is 111,132 m on WGS 84.
    assert origin_in(tmp_path) == pytest.approx((45 - 22 / 111_132, 7), abs=1e-6)

    later = bench_of(tmp_path)
    rescale(later, by="distance", distance="111.132")
    save(later)
    assert origin_in(tmp_path) == pytest.approx((45 - 0.4 / 111_132, 7 + 0.4 / 78_847), abs=1e-6)


@pytest.mark.parametrize("metres", [("0, 0", "111.132, 0"), ("691000 5334000", "691000 5334111")])
def test_a_frame_that_no_origin_describes_is_saved_without_one(tmp_path, clicked, metres):
    save(clicked)
    assert "without an origin" in rescale(clicked, by="metres", metres=metres)["notice"]
    assert not save(clicked)["unsaved"]
    assert origin_in(tmp_path) is None


def test_swapped_degrees_that_were_saved_can_be_put_right(tmp_path, clicked):
    rescale(clicked, degrees=("7, 45", "7, 45.001"))
    save(clicked)
    assert origin_in(tmp_path) == (7, 45)
    rescale(clicked, degrees=("45, 7", "45.001, 7"))
    save(clicked)
    assert origin_in(tmp_path) == (45, 7)


def test_the_users_own_origin_stays_and_a_scale_at_odds_with_it_is_pointed_out(tmp_path, clicked):
    (tmp_path / "c.yaml").write_text("origin: {latitude: 45.001, longitude: 7}\n")
    save(clicked)
    assert not rescale(clicked, by="metres", metres=("0, -111.132", "0, 0"))["notice"]
    rescale(clicked, metres=("0, 0", "0, 111.132"))
    assert "don't fit the file's origin" in save(clicked)["notice"]
    assert origin_in(tmp_path) == (45.001, 7)
    fault = rescale(clicked, by="degrees", degrees=("7, 45", "7, 45.001"))["scale"]["fault"]
    assert "remove it from the file" in fault


def test_a_camera_whose_scale_is_gone_is_said_to_be_left_out(clicked):
    assert not clicked.state()["caveat"]
    rescale(clicked, marks=[])
    assert save(clicked)["caveat"] == "Can't be saved: north."


def test_a_streams_address_stays_in_the_file_and_reaches_nothing_else(tmp_path, clicked):
    path = tmp_path / "c.yaml"
    old = (
        f"cameras:\n    north:\n        url:   rtsp://me:s3cret@camera.invalid/{'a' * 300} # Gate\n"
    )
    path.write_text(old)
    shown = json.dumps([clicked.state(), save(clicked)]) + clicked.clicks_path.read_text()
    assert path.read_text().startswith(old)
    entry = TargetFile(path).read().cameras["north"]
    assert (entry.width, entry.height, len(entry.homography)) == (1280, 720, 9)

    for broken in (
        old.replace("url", "ulr"),
        old.replace("rtsp", "ftp"),
        old.replace("   r", " [r"),
    ):
        path.write_text(broken)
        with pytest.raises(InputError) as refusal:
            save(clicked)
        shown += str(refusal.value)
    assert "s3cret" not in shown
    assert "camera.invalid" not in shown
