import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from reid_ros.boxes import ious
from reid_ros.errors import InputError
from reid_ros.models import runtime
from reid_ros.models.bundle import load_models
from reid_ros.models.torch_runner import TorchRunner
from reid_ros.perception.detector import detections_of
from reid_ros.recordings.bag import Bag

without_gpu = pytest.mark.skipif(torch.cuda.is_available(), reason="a GPU works here")
TORCH_DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@pytest.fixture(scope="module")
def picture(rendered_scene):
    return next(Bag(rendered_scene / "bag").frames()).picture()


@pytest.mark.parametrize("role", ["embedding", "viewpoint", "windshield", "fine"])
def test_openvino_and_half_precision_agree_with_full_precision(role, picture):
    model = load_models()[role]
    batch = model.card.preprocessing.batch([picture[y : y + 90, 500:640] for y in (200, 300, 400)])
    expected = TorchRunner(model, "cpu")(batch)
    tolerance = 0.05 * np.abs(expected).max()
    np.testing.assert_allclose(runtime.load_runner(model, "cpu")(batch), expected, atol=tolerance)
    half = TorchRunner(model, TORCH_DEVICE, half=True)(batch)
    np.testing.assert_allclose(half, expected, atol=tolerance)


def test_the_int8_detector_finds_what_torchs_does(picture):
    model = load_models()["detector"]
    batch = model.card.preprocessing.batch([picture])
    sure = detections_of(TorchRunner(model, TORCH_DEVICE)(batch)[0], 1280, 720, 0.97)
    quick = detections_of(runtime.load_runner(model, "cpu")(batch)[0], 1280, 720, 0.5)
    assert len(sure) >= 3
    assert ious(sure.boxes, quick.boxes).max(axis=1).min() > 0.7


def python(code, **environment):
    """Runs in a clean process, since OpenVINO keeps quiet under pytest and in CI."""
    inherited = {k: v for k, v in os.environ.items() if k != "CI" and not k.startswith("PYTEST")}
    command = [sys.executable, "-c", f"import sys\n{code}"]
    return subprocess.check_output(command, env=inherited | environment, text=True).split()


def test_a_network_is_compiled_once_and_no_telemetry_is_loaded(tmp_path):
    code = """
from reid_ros.models.bundle import load_models
from reid_ros.models.runtime import load_runner
load_runner(load_models()["matcher"], "cpu")
print("torch" in sys.modules)
from reid_ros.models.openvino_import import import_nncf
import_nncf()
print(any(module for name, module in sys.modules.items() if name.startswith("openvino_telemetry")))
"""
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": ""}
    assert python(code, **home) == ["True", "False"]
    assert python(code, **home) == ["False", "False"]
    assert not (tmp_path / "intel").exists()


def test_the_pipeline_and_training_import_without_ros_and_openvino():
    code = """
import reid_ros.pipeline, training.recipes
print(*{"rclpy", "openvino", "sensor_msgs", "cv_bridge"} & set(sys.modules))
"""
    assert python(code) == []


@without_gpu
def test_a_gpu_that_cannot_be_used_is_warned_of(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(runtime, "_GPU_FILES", [tmp_path])
    assert runtime.choose_device() == "cpu"
    assert "This machine has a GPU, but" in caplog.text


@without_gpu
def test_asking_for_a_missing_gpu_is_an_error():
    with pytest.raises(InputError, match="device is 'cuda', but"):
        runtime.choose_device("cuda")
