import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from reid_ros.matching.describer import Describer
from reid_ros.matching.matcher import Matcher
from reid_ros.models.bundle import load_models
from reid_ros.models.weights import load_network
from training.data.layouts import read_dataset
from training.features import describe
from training.job import Job
from training.recipes import RECIPES
from training.settings import overridden

COLOURS = {"red": (40, 40, 200), "green": (40, 200, 40), "blue": (200, 40, 40), "grey": (130,) * 3}


def _draw(paint, glass, viewpoint, rng):
    """A vehicle on changing ground, with a pale or a dark bumper, and its windshield's box."""
    picture = np.full((64, 64, 3), rng.integers(90, 170, size=3), np.uint8)
    x, y = rng.integers(2, 14, size=2).tolist()
    picture[y : y + 48, x : x + 48] = paint
    picture[y + 38 : y + 48, x : x + 48] = 255 if viewpoint == "front" else 0
    picture[y + 4 : y + 24, x + 6 : x + 42] = 0
    picture[y + 6 : y + 22, x + 8 : x + 40] = glass
    noisy = (picture + rng.normal(0, 6, picture.shape)).clip(0, 255).astype(np.uint8)
    return noisy, [x + 6, y + 4, 36, 20]


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """60 vehicles in 6 pictures each: as VehicleID, as a CSV file and as COCO boxes."""
    folder, rng = tmp_path_factory.mktemp("toy"), np.random.default_rng(0)
    for part in ("image", "train_test_split"):
        (folder / part).mkdir()
    lines, rows, images, boxes = [], ["path,identity,camera,viewpoint,colour"], [], []
    for identity in range(60):
        colour = list(COLOURS)[identity % 4]
        paint, glass = COLOURS[colour] + rng.integers(-35, 35, 3), rng.integers(256, size=3)
        for view in range(6):
            number, viewpoint = len(lines), ("front", "back")[view % 2]
            picture, box = _draw(paint, glass, viewpoint, rng)
            name = f"image/{number:07}.jpg"
            cv2.imwrite(str(folder / name), picture)
            lines.append(f"{number:07} {identity}\n")
            rows.append(f"{name},{identity},cam{view % 2},{viewpoint},{colour}")
            if view == identity % 6:
                images.append({"id": number, "file_name": name})
                boxes.append({"image_id": number, "category_id": 1, "bbox": box})
    parts = {"train_list": (0, 48), "test_list_800": (48, 56)}
    parts |= {"test_list_1600": (48, 58), "test_list_2400": (48, 60)}
    for name, (start, stop) in parts.items():
        (folder / f"train_test_split/{name}.txt").write_text("".join(lines[6 * start : 6 * stop]))
    (folder / "all.csv").write_text("\n".join(rows))
    coco = {"images": images, "annotations": boxes, "categories": [{"id": 1, "name": "windshield"}]}
    (folder / "boxes.json").write_text(json.dumps(coco))
    return folder


@pytest.fixture(scope="session")
def train():
    """Runs a recipe, and returns its tables by title."""

    def run(name, data, out, changes, models=None):
        recipe = RECIPES[name]
        tables = recipe.run(Job(Path(data), out, models), overridden(recipe.defaults, changes))
        return {table.title: table for table in tables}

    return run


@pytest.fixture(scope="session")
def tiny():
    """The settings of a backbone that trains in seconds."""
    return {"backbone": "test_resnet", "pretrained": False, "width": 32, "height": 32}


@pytest.fixture(scope="session")
def parted(toy):
    """The share of triplets of new vehicles that a model parts by a margin.

    The triplet loss can't show that a network learns, since it is a mean over only those triplets
    that still violate the margin. Nor can Top-1, since random filters already match colours.
    """

    def share(model, margin, records=None):
        records = records or read_dataset(toy).test_records()
        descriptors = describe(load_network(model), model.card, records, "cpu")
        distances = np.square(descriptors[:, None] - descriptors).sum(axis=2)
        vehicles = np.array([record.identity for record in records])
        same = vehicles[:, None] == vehicles
        triplets = (same & ~np.eye(len(same), dtype=bool))[:, :, None] & ~same[:, None]
        return (distances[:, None] - distances[:, :, None] > margin)[triplets].mean()

    return share


@pytest.fixture
def deployed(toy, tmp_path_factory, monkeypatch):
    """Loads a bundle as the nodes do, and scores the toy's last 72 pictures against each other."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "toy-cache"))

    def score(folder):
        models = load_models(folder)
        crops = [cv2.imread(str(path)) for path in sorted(toy.glob("image/*"))[-72:]]
        describer = Describer(models, "cpu")
        coarse = describer.coarse(crops)
        logits = Matcher(models, "cpu").all_logits(coarse, coarse)
        identities = np.arange(72) // 6
        pairs = np.triu_indices(72, 1)
        same = (identities[:, None] == identities)[pairs]
        return describer, crops, roc_auc_score(same, logits[pairs])

    return score
