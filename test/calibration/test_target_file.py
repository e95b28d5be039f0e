from dataclasses import replace

import numpy as np
import pytest

from reid_ros.calibration.changes import Changes
from reid_ros.calibration.target_file import TargetFile
from reid_ros.cameras.cameras_file import Origin
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.lens import Lens
from reid_ros.cameras.pose import Pose
from reid_ros.errors import InputError

OLD = """\
# Surveyed in May.
ground_height: 400
cameras:
  01: &pole
    width: 640
    height: 360
    homography: [1, 0, 0, 0, 1, 0, 0, 1e-3, 1]
  no:
    <<: *pole
    clock_offset_s: -0.12  # By the flash test.
  twin: *pole
  car: {width: 640, height: 360, carrier: car1}
"""


@pytest.fixture
def posed(pole):
    return CameraGeometry(1280, 720, Lens(pole.k), Pose(pole.position, pole.turn.as_matrix()))


def place(target, name, geometry, origin=None):
    changes = Changes(target.read())
    changes.origin = origin or changes.origin
    changes.place(name, geometry)
    target.apply(changes)
    return changes


def test_all_else_in_the_file_stays_and_the_old_one_is_kept(tmp_path, posed):
    path = tmp_path / "cameras.yaml"
    path.write_text(OLD)
    path.chmod(0o600)
    target = TargetFile(path)
    before = target.read()
    place(target, "01", posed, Origin(latitude=45, longitude=7))
    place(target, "1e3", posed)

    after = target.read()
    assert list(after.cameras) == ["01", "no", "twin", "car", "1e3"]
    assert all(after.cameras[name] == before.cameras[name] for name in ("no", "twin", "car"))
    assert after.origin.latitude == 45
    placed = after.cameras["01"]
    assert (placed.homography, placed.translation) == (None, (2, -20, 409))
    assert (placed.width, placed.k[0], placed.k[2]) == (640, 350, 319.5)
    assert "# Surveyed in May." in path.read_text()
    assert "# By the flash test." in path.read_text()
    assert (tmp_path / "cameras.yaml.bak").read_text() == OLD
    assert path.stat().st_mode & 0o777 == 0o600
    assert not place(target, "01", posed)


def test_a_camera_that_shares_fields_is_placed_alone(tmp_path, posed):
    (tmp_path / "cameras.yaml").write_text(OLD)
    target = TargetFile(tmp_path / "cameras.yaml")
    place(target, "no", posed)
    cameras = target.read().cameras
    assert [name for name, entry in cameras.items() if entry.pose] == ["no"]
    assert cameras["no"].clock_offset_s == -0.12
    assert "# By the flash test." in target.path.read_text()


def test_a_lens_file_seeds_a_new_file_and_is_never_written(tmp_path, posed):
    lens = tmp_path / "north.yaml"
    text = "image_width: 1280\nimage_height: 720\ncamera_matrix: {data: [9,0,1,0,9,1,0,0,1]}\n"
    text += "distortion_coefficients: {data: [0,0,0,0,0]}\n"
    lens.write_text(text)
    with pytest.raises(InputError, match="no cameras file"):
        TargetFile(lens)
    target = TargetFile(tmp_path / "site/cameras.yaml", lens)
    place(target, "north", posed)
    entry = TargetFile(target.path).read().cameras["north"]
    assert entry.k[0] == 9
    assert entry.pose.rotation == pytest.approx(np.array(posed.pose.rotation), abs=1e-6)
    assert lens.read_text() == text


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_area_that_comes_and_goes_leaves_the_file_as_it_was(tmp_path, posed, newline):
    lines = [
        "cameras:",
        "    north:  # On the mast.",
        "        width: 1280",
        "        height: 720  # Cropped.",
        "",
        "    # By the bakery.",
        "    south: {width: 1280, height: 720}  # Loose.",
        "# The end.",
    ]
    old, target = newline.join(lines).encode(), TargetFile(tmp_path / "cameras.yaml")
    target.path.write_bytes(old)
    for polygons in ((np.array([[0.0, 0], [9, 0], [0, 9]]),), ()):
        changes = Changes(target.read())
        for name in ("north", "south"):
            changes.ignore(name, replace(posed, ignore=polygons))
        target.apply(changes)
        assert [len(entry.ignore) for entry in target.read().cameras.values()] == [
            len(polygons)
        ] * 2
        assert target.path.read_text().count("\n\n    # By the bakery.\n    south:") == 1
    assert target.path.read_bytes() == old


@pytest.mark.parametrize(
    "old", ["frame: site\n", "cameras:  # None yet.\n", "cameras: {}\n", "{frame: site}"]
)
def test_a_file_without_cameras_gains_them(tmp_path, posed, old):
    target = TargetFile(tmp_path / "cameras.yaml")
    target.path.write_text(f"# Mine.\n{old}")
    place(target, "north", posed)
    assert target.read().cameras["north"].translation == (2, -20, 9)
    assert target.path.read_text().count("#") == 1 + old.count("#")


def test_a_new_file_takes_the_addresses_of_its_seed_and_is_private(tmp_path, posed):
    seed, address = tmp_path / "seed.yaml", "rtsp://me:s3cret@camera.invalid/a?b=1"
    seed.write_text(f"cameras:\n  north:\n    url: {address}\n  south:\n    url: {address}\n")
    target = TargetFile(tmp_path / "cameras.yaml", seed)
    place(target, "north", posed)
    cameras = target.read().cameras
    assert [entry.url.get_secret_value() for entry in cameras.values()] == [address] * 2
    assert (cameras["north"].width, cameras["south"].width) == (1280, 0)
    assert target.path.stat().st_mode & 0o777 == 0o600
