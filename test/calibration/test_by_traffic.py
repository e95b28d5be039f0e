import pytest

from benchmarks.calibration import replayed
from reid_ros.calibration.by_traffic import calibrate_by_traffic
from reid_ros.calibration.target_file import TargetFile
from reid_ros.calibration.views import Recording
from reid_ros.cameras.cameras_file import CamerasFile, read_cameras_file
from reid_ros.errors import InputError
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene


def scene_of(folder, seconds):
    scenario = Scenario(seed=1, fixed_cameras=2, moving_cameras=0, seconds=seconds)
    write_scene(scenario, folder, render=False)
    return folder


def knowing(scene, placed):
    """A cameras file with the sizes of all cameras, and the calibration of those `placed`."""
    entries = {
        name: entry if name in placed else {"width": entry.width, "height": entry.height}
        for name, entry in read_cameras_file(scene / "cameras.yaml").cameras.items()
    }
    CamerasFile(cameras=entries).write(scene / "learnt.yaml")
    return TargetFile(scene / "learnt.yaml")


def learn(scene, target):
    calibrate_by_traffic(Recording([scene / "boxes.csv"]), target, None, None)


@pytest.mark.parametrize("placed", [(), ("southwest",)], ids=["none", "one"])
def test_a_replay_with_the_learnt_views_merges_from_the_start(tmp_path, placed):
    scene, start = scene_of(tmp_path / "all", 50), scene_of(tmp_path / "start", 4)
    target = knowing(scene, placed)
    assert replayed(start, target.path, tmp_path / "before")["merge_recall"] == 0
    learn(scene, target)
    assert {name for name, e in target.read().cameras.items() if not e.homography} == set(placed)
    after = replayed(start, target.path, tmp_path / "after")
    assert after["merge_recall"] > 0.75
    assert after["merge_precision"] > 0.97


@pytest.mark.parametrize(
    ("placed", "cause"), [((), "didn't tell"), (("southwest", "northeast"), "placed already")]
)
def test_nothing_is_saved_if_nothing_is_learnt(tmp_path, placed, cause):
    target = knowing(scene_of(tmp_path, 6), placed)
    before = target.path.read_text()
    with pytest.raises(InputError, match=cause):
        learn(tmp_path, target)
    assert target.path.read_text() == before
