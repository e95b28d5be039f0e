from reid_ros.models.bundle import LARGE, Model, ModelCard, read_bundle


def test_a_detector_that_is_retrained_into_its_folder_gets_another_hash(tmp_path):
    card = ModelCard(architecture="transformers_detector", options={"name": str(tmp_path)})
    (tmp_path / "config.json").write_text("{}")
    hashes = []
    for weights in (b"before", b"after", b"after"):
        (tmp_path / "model.safetensors").write_bytes(weights)
        hashes.append(Model(card, tmp_path).hash)
    assert hashes[0] != hashes[1] == hashes[2]


def test_the_large_detector_is_pinned_to_one_commit():
    assert len(read_bundle(LARGE)["detector"].card.options["revision"]) == 40
