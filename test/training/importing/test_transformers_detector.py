import json

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

from reid_ros.errors import InputError
from reid_ros.labels import TRUCK
from reid_ros.models.bundle import Model
from reid_ros.models.runtime import load_runner
from training.importing.request import Request
from training.importing.transformers_detector import copy_transformers_detector


@pytest.fixture(scope="module")
def d_fine():
    torch.manual_seed(0)
    backbone = transformers.HGNetV2Config(
        stem_channels=[3, 8, 8], stage_in_channels=[8, 16, 16, 16], stage_mid_channels=[8] * 4,
        stage_out_channels=[16] * 4, hidden_sizes=[16] * 4, stage_num_blocks=[1] * 4,
        stage_numb_of_layers=[1] * 4, out_indices=[2, 3, 4],
    )  # fmt: skip
    config = transformers.DFineConfig(
        backbone_config=backbone, encoder_in_channels=[16] * 3, encoder_hidden_dim=32, d_model=32,
        decoder_in_channels=[32] * 3, encoder_ffn_dim=32, decoder_ffn_dim=32, decoder_layers=2,
        num_queries=10, id2label={0: "dog", 1: "hgv"},
    )  # fmt: skip
    network = transformers.DFineForObjectDetection(config)
    # Fresh batch norms let the picture fade away before it reaches the boxes.
    for layer in network.modules():
        if isinstance(layer, torch.nn.Conv2d):
            torch.nn.init.kaiming_normal_(layer.weight)
    return network.eval()


@pytest.fixture
def folder(d_fine, tmp_path):
    d_fine.save_pretrained(tmp_path / "theirs")
    stated = {"do_normalize": False, "size": {"width": 96, "height": 64}}
    (tmp_path / "theirs/preprocessor_config.json").write_text(json.dumps(stated))
    return tmp_path / "theirs"


def imported(folder):
    request = Request(str(folder), "detector", classes="hgv=truck")
    card = copy_transformers_detector(request, folder.parent, [])
    return Model(card.model_copy(update={"cpu": "torch"}), folder.parent)


def with_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    return folder


def test_a_d_fine_answers_as_in_transformers_after_its_folder_has_gone(d_fine, folder):
    model = imported(folder)
    folder.rename(folder.with_name("elsewhere"))
    picture = np.random.default_rng(0).integers(256, size=(64, 96, 3), dtype=np.uint8)
    [ours] = load_runner(model, "cpu").on_pictures([picture])
    with torch.no_grad():
        theirs = d_fine(torch.tensor(picture).flip(2).permute(2, 0, 1)[None] / 255)
    assert ours[:, :4] == pytest.approx(theirs.pred_boxes[0].numpy(), abs=1e-3)
    assert ours[:, 4 + TRUCK] == pytest.approx(theirs.logits[0, :, 1].sigmoid().numpy(), abs=1e-3)


def test_missing_weights_change_the_hash_and_are_not_made_up(folder):
    whole, path = imported(folder).hash, folder / "model.safetensors"
    save_file({k: v for k, v in load_file(path).items() if "enc_score_head" not in k}, path)
    assert imported(folder).hash != whole
    with pytest.raises(InputError, match="lacks 2 of its weights"):
        load_runner(imported(folder), "cpu")


def test_a_models_own_code_and_pickles_are_never_loaded(folder):
    with_config(folder, auto_map={"AutoModel": "mine.Model"}, attn_implementation="some/kernel")
    assert not {"auto_map", "attn_implementation"} & imported(folder).card.options["config"].keys()
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match="a pickle is never loaded"):
        imported(folder)
    with pytest.raises(InputError, match="own code is never run"):
        imported(with_config(folder, model_type="mine"))
