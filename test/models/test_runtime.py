import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from reid_ros.core.boxes import ious
from reid_ros.errors import InputError
from reid_ros.models import runtime
from reid_ros.models.bundle import LARGE, load_models
from reid_ros.models.torch_runner import TorchRunner
from reid_ros.models.weights import load_network, with_preprocessing
from reid_ros.perception.suppression import detections_of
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


@pytest.mark.parametrize(("folder", "sure_score"), [(None, 0.8), (LARGE, 0.97)])
def test_the_int8_detector_finds_what_torchs_does(folder, sure_score, picture):
    model = load_models(folder)["detector"]
    batch = model.card.preprocessing.batch([picture])
    sure = detections_of(TorchRunner(model, TORCH_DEVICE)(batch)[0], 1280, 720, sure_score)
    quick = detections_of(runtime.load_runner(model, "cpu")(batch)[0], 1280, 720, 0.3)
    assert len(sure) >= 3
    assert ious(sure.boxes, quick.boxes).max(axis=1).min() > 0.7


@pytest.mark.parametrize("folder", [None, LARGE])
def test_no_layer_of_a_detectors_backbone_turns_half_precision_back_into_floats(folder):
    model, seen = load_models(folder)["detector"], []
    network = with_preprocessing(load_network(model), model.card)
    for name, layer in network.named_modules():
        if "Norm2d" in type(layer).__name__ or "NormAct2d" in type(layer).__name__:
            layer.register_forward_hook(
                lambda _, __, out, name=name: seen.append((name, out.dtype))
            )
    with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
        network(torch.zeros(1, 64, 64, 3, dtype=torch.uint8))
    assert len(seen) > 20
    assert [name for name, kind in seen if kind != torch.bfloat16] == []


@pytest.mark.parametrize("suffix", [".xml", ".bin"])
def test_a_truncated_or_missing_file_in_the_cache_is_made_anew(suffix, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    model, vectors = load_models()["matcher"], np.eye(2, 128, dtype=np.float32)
    expected = runtime.load_runner(model, "cpu")(vectors, vectors[::-1])
    [file] = tmp_path.rglob(f"*{suffix}")
    for content in (file.read_bytes()[: file.stat().st_size // 2], b"", None):
        file.unlink() if content is None else file.write_bytes(content)
        assert (runtime.load_runner(model, "cpu")(vectors, vectors[::-1]) == expected).all()


def test_a_cache_that_cannot_be_written_only_costs_time(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    vectors = np.eye(2, 128, dtype=np.float32)
    assert len(runtime.load_runner(load_models()["matcher"], "cpu")(vectors, vectors)) == 2
    assert "Set XDG_CACHE_HOME" in caplog.text


def test_a_cpu_that_has_bfloat16_answers_as_the_others_do():
    model = load_models()["matcher"]
    a, b = np.random.default_rng(0).normal(0, 128**-0.5, (2, 50, 128)).astype(np.float32)
    expected = TorchRunner(model, "cpu")(a, b)
    np.testing.assert_allclose(runtime.load_runner(model, "cpu")(a, b), expected, atol=1e-3)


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
