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
