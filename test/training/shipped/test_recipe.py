import json

import cv2
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from reid_ros.errors import InputError
from reid_ros.matching.describer import Describer
from reid_ros.matching.matcher import Matcher
from reid_ros.models.bundle import load_models
from reid_ros.models.runtime import load_runner
from reid_ros.simulation.scenario import Scenario
from reid_ros.simulation.scene import write_scene
from training.data.folders import VEHICLE_TYPES
from training.features import torch_describer
from training.job import Job
from training.settings import overridden
from training.shipped.recipe import RECIPE
from training.shipped.studio import photograph_bodies, photograph_twins
from training.shipped.supply import Supply

TINY = {
    "vehicles": 60,
    "twins": 20,
    "folds": 2,
    "pretrained": False,
    "body.steps": 4,
    "glass.steps": 4,
    "fine.steps": 2,
    "matcher.steps": 60,
    "baseline.epochs": 1,
    "baseline_px": 32,
}


def write_picture(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), picture)


def write_stand_ins(data):
    """Simulated pictures in the layouts of the real data."""
    rng = np.random.default_rng(9)
    for row, crop in enumerate(photograph_bodies(24, 2, rng).crops()):
        name = f"{'car' if row < 40 else 'motorcycle'}_{row // 2}_cam{row % 2}.jpg"
        side = "test" if row < 4 else "train"
        write_picture(data / "data/two_camera_crops/images" / side / name, crop)
        write_picture(data / "data/vehicle_types" / sorted(VEHICLE_TYPES)[row % 6] / name, crop)
    photos, folder = photograph_twins(5, 1, rng), data / "data/windshields/testset"
    names = ["front_glass", "back_glass", "hood"]
    coco = {"categories": [{"id": i, "name": name} for i, name in enumerate(names)]}
    coco |= {"images": [], "annotations": []}
    for row, picture in enumerate(photos.pictures):
        write_picture(folder / f"{row}.jpg", picture)
        coco["images"].append({"id": row, "file_name": f"{row}.jpg"})
        glass = int(np.cos(photos.bearings[row]) < 0)
        for kind, box in ((glass, photos.windshields[row]), (2, photos.boxes[row])):
            coco["annotations"].append({"image_id": row, "category_id": kind, "bbox": box.tolist()})
    (folder / "annotations.json").write_text(json.dumps(coco))
    for name, seconds in (("roundabout", 40), ("v2i", 1)):
        scene = data / "scenes" / name
        write_scene(
            Scenario(moving_cameras=0, seconds=seconds, rate_hz=2, width=480, height=270), scene
        )
        labels = pd.read_csv(scene / "labels.csv")
        frames = labels.groupby("camera").stamp_ns.rank(method="dense")
        labels[frames % 4 == 1].to_csv(scene / "labels.csv", index=False)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shipped")
    write_stand_ins(folder)
    tables = RECIPE.run(Job(folder, folder / "out"), overridden(RECIPE.defaults, TINY))
    return folder / "out", {table.title: table.rows for table in tables}


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "shipped-cache"))


def test_a_tiny_run_knows_a_new_vehicle_again_in_its_next_frame(run):
    # From another side, so short a run is too near chance to test. test_weights.py does that.
    rng, models = np.random.default_rng(5), load_models(run[0])
    frames = Supply(photograph_bodies(40, 1, rng), 0, 0, 0.3, 0.3, jitter=0.03).filmed(2, rng)
    descriptors = torch_describer(models, "cpu").coarse(frames.crops())
    logits = Matcher(models, "cpu").all_logits(descriptors[::2], descriptors[1::2])
    assert roc_auc_score(np.eye(40).ravel(), logits.ravel()) > 0.8
    assert run[1]["Matcher"]["roundabout, folds by identity"]["calibration error, crops"] < 0.2


def test_a_tiny_run_writes_a_bundle_that_the_runtime_loads(run):
    models = load_models(run[0])
    assert {role for role, model in models.items() if model.folder != run[0]} == {
        "detector",
        "association",
    }
    crops = photograph_bodies(3, 1, np.random.default_rng(0)).crops()
    descriptors = Describer({"embedding": models["embedding"]}, "cpu").coarse(crops)
    assert np.linalg.norm(descriptors, axis=1) == pytest.approx(1, abs=0.01)
    assert load_runner(models["matcher"], "cpu")(descriptors, descriptors).shape == (3,)


def test_missing_data_is_named_before_anything_is_trained(tmp_path):
    (tmp_path / "scenes/roundabout").mkdir(parents=True)
    with pytest.raises(InputError, match=r"lacks data/two_camera_crops.*scenes/v2i"):
        RECIPE.run(Job(tmp_path, tmp_path / "out"), RECIPE.defaults)
