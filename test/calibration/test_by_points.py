import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmarks.calibration import calibrated, replayed
from reid_ros.calibration.by_points import calibrate_by_points
from reid_ros.calibration.target_file import TargetFile
from reid_ros.calibration.views import Recording
from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.lens import Lens
from reid_ros.cameras.site import Site
from reid_ros.errors import InputError
from reid_ros.recordings.bag_writer import BagWriter
from reid_ros.recordings.sources import open_source
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene

D = (-0.25, 0.07, 0, 0, 0)


@pytest.fixture
def bag(tmp_path, pole):
    with BagWriter(tmp_path / "bag") as writer:
        writer.write_image("north", 10**18, np.zeros((720, 1280, 3), np.uint8), Lens(pole.k, D))
    return tmp_path / "bag"


def table(folder, pixels, places, header="camera,u,v,x,y", camera="north"):
    rows = [",".join([camera, *map(str, row)]) for row in np.hstack([pixels, places])]
    (folder / "points.csv").write_text("\n".join([header, *rows]))
    return folder / "points.csv"


def test_eight_noisy_clicks_put_vehicles_within_half_a_metre(tmp_path):
    errors = {"pose": [], "homography": []}
    for seed in range(3):
        scene = tmp_path / str(seed)
        write_scene(Scenario(seed=seed, moving_cameras=0, seconds=12), scene, render=False)
        for kind, found in errors.items():
            cameras = calibrated(scene, kind, seed, scene)
            entries = read_cameras_file(cameras).cameras.values()
            assert {entry.pose is not None for entry in entries} == {kind == "pose"}
            found.append(replayed(scene, cameras, scene / kind)["list_error_m"])
    assert np.mean(errors["pose"]) < 0.5
    assert np.mean(errors["homography"]) < 0.5


def test_latitudes_give_the_pose_and_the_origin(tmp_path, pole, bag, reid):
    # Metres in a degree of latitude and of longitude at 45 degrees, on WGS 84.
    degrees = (45, 7) + (pole.places - pole.places[0])[:, ::-1] / (111_132, 78_847)
    points = table(tmp_path, pole.pixels(pole.places, D), degrees, "camera,u,v,latitude,longitude")
    done = reid("calibrate", bag, "--points", points, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "north: pose 9.0 m above the road, from 8 points" in done.stdout
    file = read_cameras_file(tmp_path / "cameras.yaml")
    assert (file.origin.latitude, file.origin.longitude) == (45, 7)
    assert file.cameras["north"].translation == pytest.approx((7, -11, 9), abs=0.01)
    assert tuple(file.cameras["north"].d) == D


def test_a_rectified_topic_is_fitted_with_its_own_lens(tmp_path, pole):
    """Its CameraInfo has another k, a distortion, and a turn, none of which its pictures have."""

    class Rectifying(BagWriter):
        def _send(self, topic, message, *times):
            if topic.endswith("camera_info"):
                message.k = message.k * [1.3, 1, 1, 1, 1.3, 1, 1, 1, 1]
                message.r = Rotation.from_euler("y", 4, degrees=True).as_matrix().ravel()
            super()._send(topic.replace("image_raw", "image_rect"), message, *times)

    with Rectifying(tmp_path / "bag") as writer:
        writer.write_image("north", 10**18, np.zeros((720, 1280, 3), np.uint8), Lens(pole.k, D))
    target, pixels = TargetFile(tmp_path / "cameras.yaml"), pole.pixels(pole.places)
    calibrate_by_points(Recording([tmp_path / "bag"]), target, table(tmp_path, pixels, pole.places))
    [frame] = open_source([tmp_path / "bag"], Site(target.read())).frames
    assert frame.geometry.origin == pytest.approx(pole.position, abs=1e-3)
    assert frame.geometry.ground_points(pixels) == pytest.approx(pole.places, abs=1e-3)


def test_bad_points_are_named_and_nothing_is_written(tmp_path, pole, bag):
    pixels, places, wrong = pole.pixels(pole.places, D), pole.places, pole.places.copy()
    wrong[4] += 3, 4
    for arguments, cause in (
        ((pixels[:3], places[:3]), "north: too few points"),
        ((pixels[:4], places[:4]), "north: the other points can't confirm the point on line"),
        ((pixels, places * (1, 0)), "north: the points lie on one line"),
        ((pixels, places[:, ::-1]), "north: the points are mirrored"),
        ((pixels, wrong), "north: the point on line 6 is 5.0 m off"),
        ((pixels * 2, places), r"line \d: u must lie in the picture of 1280x720"),
        ((pixels, places, "camera,u,v,east,north"), "either the columns x and y, or latitude"),
        ((pixels, places, "camera,u,v,x,y", "nort"), "Did you mean 'north'"),
        ((np.tile(pixels, (13, 1)), np.tile(places, (13, 1))), "The limit is 100"),
    ):
        target = TargetFile(tmp_path / "cameras.yaml")
        with pytest.raises(InputError, match=cause):
            calibrate_by_points(Recording([bag]), target, table(tmp_path, *arguments))
        assert not target.path.exists()


def test_a_camera_that_is_saved_in_doubt_is_named_in_the_last_line(tmp_path, pole, bag, capsys):
    huddled = pole.places / 6 - (0, 7)
    points = table(tmp_path, pole.pixels(huddled, D), huddled)
    calibrate_by_points(Recording([bag]), TargetFile(tmp_path / "cameras.yaml"), points)
    printed = capsys.readouterr().out
    assert "Add more points" in printed
    assert printed.endswith("cameras.yaml. Check north: see above.\n")
