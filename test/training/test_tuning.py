import pytest

from reid_ros.models.bundle import ModelCard, load_models
from reid_ros.models.preprocessing import Preprocessing
from reid_ros.models.weights import build_network, save_model
from training.recipes import RECIPES


@pytest.fixture
def untrained(tmp_path):
    folder, size = tmp_path / "start", Preprocessing(width=32, height=32)
    options = {"backbone": "test_resnet", "normalize": True}
    card = ModelCard(architecture="embedding", options=options, preprocessing=size)
    reads = save_model(folder, "embedding", card, build_network(card)).hash
    card = ModelCard(architecture="distance_logistic", options={"width": 96}, embedding=reads)
    save_model(folder, "matcher", card, build_network(card))
    return folder


def test_tuning_parts_new_vehicles_better_and_shows_both_models(
    toy, train, parted, untrained, tmp_path
):
    changes = {"epochs": 5, "learning_rate": 0.002, "caution": 0, "draws": 2}
    [table] = train("tune", toy, tmp_path / "out", changes, untrained).values()
    before, after = (load_models(f)["embedding"] for f in (untrained, tmp_path / "out"))
    assert parted(after, 0.1) > parted(before, 0.1) + 0.2
    assert list(table.rows) == ["before", "tuned"]
    assert table.rows["tuned"]["AP of pairs"] > 60


def test_it_is_listed_first():
    assert next(iter(RECIPES)) == "tune"
