import json
import shutil
from pathlib import Path

import pytest

from reid_ros.errors import InputError
from reid_ros.models.bundle import SHIPPED, load_models
from reid_ros.models.weights import load_network, save_model


def test_the_shipped_weights_stay_under_30_mb():
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*")) < 30e6


def test_a_bundle_overrides_only_the_models_that_it_holds(tmp_path):
    matcher = load_models()["matcher"]
    save_model(tmp_path, "matcher", matcher.card, load_network(matcher))
    folders = {role: model.folder for role, model in load_models(tmp_path).items()}
    assert folders.pop("matcher") == tmp_path
    assert set(folders.values()) == {SHIPPED}


def test_a_matcher_is_never_used_with_another_embedding(tmp_path):
    embedding = load_models()["embedding"]
    network = load_network(embedding)
    next(network.parameters()).data += 1
    save_model(tmp_path, "embedding", embedding.card, network)
    with pytest.raises(InputError, match="fitted to another embedding"):
        load_models(tmp_path)


def test_a_broken_bundle_says_what_is_wrong(tmp_path):
    with pytest.raises(InputError, match="no manifest"):
        load_models(tmp_path)
    shutil.copy(SHIPPED / "manifest.json", tmp_path)
    with pytest.raises(InputError, match="safetensors is missing"):
        load_models(tmp_path)
    (tmp_path / "manifest.json").write_text(json.dumps({"format_version": 99, "models": {}}))
    with pytest.raises(InputError, match="format_version"):
        load_models(tmp_path)


def test_large_names_the_large_detector_unless_a_folder_has_that_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert load_models(Path("large"))["detector"].card.architecture == "transformers_detector"
    matcher = load_models()["matcher"]
    save_model(tmp_path / "large", "matcher", matcher.card, load_network(matcher))
    assert load_models(Path("large"))["detector"].folder == SHIPPED


def test_the_default_models_need_no_download():
    assert all(model.weights for model in load_models().values())
