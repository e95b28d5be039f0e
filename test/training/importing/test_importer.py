import cv2
import numpy as np
import pytest
import timm
import torch
from typer.testing import CliRunner

from reid_ros.cli.main import app
from reid_ros.errors import InputError
from reid_ros.fusion.tracking.likeness import BundleLikeness
from reid_ros.models.bundle import Model, in_torch, load_models, read_bundle
from reid_ros.models.runtime import load_runner
from reid_ros.models.weights import load_network
from training.importing.onnx_embedding import onnx_embedding_card
from training.importing.request import Request

MEAN, STD = (
    torch.tensor(values).view(1, 3, 1, 1)
    for values in ([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
)


class FastReid(torch.nn.Module):
    """Its Baseline takes bytes, and normalizes them itself. torchreid's networks don't."""

    def __init__(self, backbone):
        super().__init__()
        self.backbone, self.mean, self.std = backbone, 255 * MEAN, 255 * STD

    def forward(self, pictures):
        return self.backbone(pictures.sub_(self.mean).div_(self.std))


@pytest.fixture(scope="module")
def resnet():
    torch.manual_seed(0)
    return timm.create_model("test_resnet", num_classes=0).eval()


@pytest.fixture(autouse=True)
def in_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reid_import(line):
    result = CliRunner().invoke(app, ["import", *line.split()], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize(("wrap", "batch"), [(FastReid, 4), (torch.nn.Sequential, 1)])
def test_an_embedding_is_normalized_once_whoever_exported_it(
    exported, resnet, tmp_path, wrap, batch
):
    path = exported(wrap(resnet), (torch.zeros(batch, 3, 48, 32),), "embedding.onnx")
    crops = np.random.default_rng(0).integers(256, size=(5, 48, 32, 3), dtype=np.uint8)
    card = onnx_embedding_card(Request(path, "embedding"), crops[0], [])
    with torch.no_grad():
        features = resnet((torch.tensor(crops).flip(3).permute(0, 3, 1, 2) / 255 - MEAN) / STD)
    ours = load_runner(Model(card, tmp_path), "cpu").on_pictures(list(crops))
    assert ours == pytest.approx(torch.nn.functional.normalize(features).numpy(), abs=1e-4)


def test_without_real_crops_even_equal_descriptors_are_weak_evidence(exported, resnet, tmp_path):
    exported(resnet, (torch.zeros(1, 3, 32, 32),))
    reid_import("model.onnx --role embedding --out mine")
    models = load_models(tmp_path / "mine")
    likeness, (a, b) = BundleLikeness(in_torch(models), "cpu", True), np.eye(2, 96)[:, None]
    assert -1 <= likeness.log_ratios(a, b) < 0 < likeness.log_ratios(a, a) <= 1
    assert likeness.log_ratios(a / 9, b / 9) == pytest.approx(likeness.log_ratios(a, b))
    with pytest.raises(InputError, match="can't be trained on"):
        load_network(models["embedding"])


def test_a_detector_joins_an_embedding_and_both_fit_their_thresholds_to_data(
    exported, red_finder, resnet, street, toy, tmp_path
):
    exported(resnet, (torch.zeros(1, 3, 32, 32),), "resnet.onnx")
    reid_import(f"resnet.onnx --role embedding --out mine --data {toy}")
    red_finder("yolo")
    # The labelled van scores 0.95, and a darker patch that is none scores 0.65.
    street[:64, :64] = 0, 0, 249
    (tmp_path / "boxes").mkdir()
    (tmp_path / "boxes/classes.txt").write_text("car")
    for number in range(20):
        cv2.imwrite(f"boxes/{number}.png", street)
        (tmp_path / f"boxes/{number}.txt").write_text("0 0.625 0.75 0.25 0.5")
    said = reid_import("model.onnx --role detector --out mine --data boxes")
    models = read_bundle(tmp_path / "mine")
    assert list(models) == ["embedding", "matcher", "detector"]
    assert models["matcher"].card.figures["AP, crops"] > 0.4
    assert 0.66 < models["detector"].card.thresholds["even_score"] < 0.95
    assert "it finds 1 road users" in said
    assert cv2.imread("mine/detector_check.jpg").shape == street.shape
    with pytest.raises(InputError, match="already holds: detector"):
        reid_import("model.onnx --role detector --out mine")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("best.pt --role detector", "is a pickle.*yolo export model=best.pt format=onnx"),
        ("osnet.pth --role embedding", "is a pickle.*fast-reid.*torchreid"),
        ("best.engine --role detector", r"no \.onnx file"),
        ("lost.onnx --role detector", "no such file"),
        (". --role detector", r"has no config\.json"),
        ("empty.onnx --role detector --size big", "--size takes WIDTHxHEIGHT"),
        ("empty.onnx --role embedding --classes coco", "--classes goes with --role detector"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, street, line, message):
    (tmp_path / "empty.onnx").touch()
    with pytest.raises(InputError, match=message):
        reid_import(f"{line} --out mine" + " --picture street.png" * ("detector" in line))
    assert not (tmp_path / "mine").exists()
