import numpy as np
import pytest

from reid_ros.core.report import Detections
from reid_ros.models.bundle import LARGE, load_models
from reid_ros.models.runtime import load_runner
from reid_ros.perception.reporter import Reporter
from reid_ros.perception.spot_check import SpotCheck
from reid_ros.recordings.bag import Bag
from reid_ros.settings import PerceptionSettings


@pytest.fixture(scope="module")
def blind(rendered_scene):
    """One camera's frames, each with a report that has no box."""
    frames = list(Bag(rendered_scene / "bag").frames())
    reporter, nothing = (
        Reporter(PerceptionSettings()),
        Detections(np.zeros((0, 4)), *np.zeros((2, 0))),
    )
    return [
        (frame, reporter.report(frame.camera, frame.stamp_ns, frame.geometry, nothing))
        for frame in frames
        if frame.camera == frames[0].camera
    ]


def warnings(usual, pairs, period_s=0.01):
    check = SpotCheck(usual, load_models(LARGE)["detector"], "cpu")
    for pair in pairs:
        check.offer([pair], period_s)
        check.finish()
    return check.warnings()


def test_a_detector_that_finds_nothing_among_traffic_is_reported(blind):
    load_runner(load_models(LARGE)["detector"], "cpu")
    camera = blind[0][0].camera
    assert "going blind: it finds 0%" in warnings({camera: 0.9}, blind[:3])[camera]


def test_a_new_camera_is_reported_at_once_even_without_checks(blind):
    assert "not fitted to this camera" in warnings({"other": 0.9}, blind[:1], 0)[blind[0][0].camera]


def test_a_machine_without_the_large_detector_says_so_and_waits_for_nothing(
    blind, tmp_path, monkeypatch
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    camera = blind[0][0].camera
    assert "Run `reid fetch`" in warnings({camera: 0.9}, blind[:1])[camera]
