from dataclasses import replace

import pytest

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.site import Site
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.sources import open_source
from reid_ros.settings import Settings
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene


@pytest.fixture(scope="module")
def frames(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clocks")
    write_scene(Scenario(seed=2, fixed_cameras=4, moving_cameras=0, seconds=30), folder, False)
    site = Site(read_cameras_file(folder / "cameras.yaml"))
    return list(open_source([folder / "boxes.csv"], site).frames)


def pipeline_after(frames, late_s):
    shifted = [
        replace(
            frame, stamp_ns=frame.stamp_ns + round(late_s * 1e9) * (frame.camera == "northeast")
        )
        for frame in frames
    ]
    pipeline = Pipeline(Settings(), None)
    list(pipeline.run(sorted(shifted, key=lambda frame: frame.arrival_ns)))
    return pipeline


@pytest.mark.parametrize("late_s", [-4, 3])
def test_a_clock_that_is_out_by_seconds_is_named_with_the_offset_to_set(frames, late_s):
    pipeline = pipeline_after(frames, late_s)
    found_s = pipeline.fusion.calibration.clocks.offsets_s
    assert found_s == {"northeast": pytest.approx(-late_s, abs=0.3)}
    [trouble] = (each for each in pipeline.troubles() if each.camera == "northeast")
    assert f"clock_offset_s to {found_s['northeast']:.1f}" in trouble.text


def test_right_clocks_are_left_alone(frames):
    assert pipeline_after(frames, 0).fusion.calibration.clocks.offsets_s == {}
