import json
import shutil
from dataclasses import replace

import numpy as np
import pandas
import pytest

from reid_ros.errors import InputError
from reid_ros.models.bundle import load_models, read_bundle
from training.c2f.inference import with_windshields
from training.data.layouts import read_dataset
from training.features import torch_describer

FROZEN = {"epochs": 1, "learning_rate": 1e-12}


@pytest.fixture(scope="module")
def settings(toy, tiny):
    triplet = tiny | {"identities": 8, "learning_rate": 0.003, "draws": 3, "normalize": True}
    return {
        "ablations": False,
        "viewpoint_data": toy / "all.csv",
        "windshield_data": toy / "boxes.json",
        "softmax": tiny | {"epochs": 12, "pairs": 8, "learning_rate": 0.05, "draws": 3},
        "coarse": triplet | {"epochs": 12},
        "viewpoint": {"epochs": 60, "learning_rate": 0.1, "batch": 16},
        "windshield": {"start": "random", "backbone": "test_resnet", "channels": 16, "size": 64}
        | {"proposals": 16, "epochs": 12, "learning_rate": 0.02, "warm_up_epochs": 1},
        "windshield_set": {"min_pictures": 2},
        "fine": triplet | {"epochs": 4, "pictures": 3},
    }


@pytest.fixture(scope="module")
def paper(train, toy, settings, tmp_path_factory):
    out = tmp_path_factory.mktemp("c2f")
    return out, list(train("c2f", toy, out, settings).values())


@pytest.fixture(scope="module")
def untrained(train, toy, settings, tmp_path_factory):
    out = tmp_path_factory.mktemp("untrained")
    train("c2f-coarse", toy, out, settings["coarse"] | FROZEN)
    return out


def rows(paper, title):
    return next(table.rows for table in paper[1] if table.title.startswith(title))


def test_both_embeddings_match_new_vehicles_far_better_than_chance(paper):
    # Chance is 1 in 12.
    assert rows(paper, "Table 2")["softmax, leave-identities-out"]["large Top-1"] > 60
    assert rows(paper, "Table 3")["margin 0.3"]["large Top-1"] > 60


@pytest.mark.parametrize("stage", ["softmax", "windshield"])
def test_a_classifier_lowers_its_loss(paper, stage):
    loss = pandas.read_csv(paper[0] / stage / "curves.csv")["loss"]
    assert loss.tail(3).min() < 0.5 * loss.iloc[0]


def test_the_coarse_network_learns_to_part_new_vehicles_by_its_margin(paper, untrained, parted):
    before, after = (parted(read_bundle(out)["embedding"], 0.3) for out in (untrained, paper[0]))
    assert after > before + 0.25


def test_the_fine_network_learns_to_part_new_windshields_by_its_margin(
    paper, train, toy, settings, parted, tmp_path
):
    train("c2f-fine", paper[0] / "windshield-set", tmp_path, settings["fine"] | FROZEN)
    describer = torch_describer(load_models(paper[0]), "cpu")
    found = with_windshields(describer, read_dataset(toy).test_records())
    glass = [replace(record, part=box) for record in found for box in record.windshields]
    before, after = (parted(read_bundle(out)["fine"], 0.5, glass) for out in (tmp_path, paper[0]))
    assert after > before + 0.25


def test_viewpoints_are_learnt_from_descriptors_that_show_them(train, toy, untrained, tmp_path):
    # The coarse network is taught that front and back are one, and on the toy it nearly succeeds.
    changes = {"epochs": 40, "learning_rate": 0.1, "batch": 16}
    tables = train("c2f-viewpoint", toy / "all.csv", tmp_path, changes, untrained)
    assert tables["Table 4: viewpoint accuracy"].rows["96-256-2"]["test"] > 80


def test_windshields_are_found_on_new_vehicles(paper):
    assert rows(paper, "Windshield detection")["Faster R-CNN"]["AP50"] > 0.7


def test_the_windshield_set_parts_each_vehicle_by_viewpoint_and_keeps_test_vehicles_out(paper):
    dataset = read_dataset(paper[0] / "windshield-set")
    trained, validated = (
        {int(record.identity.split("/")[0]) for record in side}
        for side in (dataset.train, dataset.test_records())
    )
    assert not trained & validated
    assert max(trained | validated) < 48
    assert {record.identity.split("/")[1] for record in dataset.train} == {"front", "back"}
    sizes = [record.picture().shape[:2] for record in dataset.train]
    assert np.median(sizes, axis=0) == pytest.approx((20, 36), abs=5)


def test_it_ends_with_table_6_beside_the_published_figures(paper):
    out, tables = paper
    names = ["softmax", "coarse", "C2F k=10", "C2F k=20", "C2F k=30", "C2F k=50"]
    assert list(tables[-1].rows) == list(tables[-1].published) == names
    assert tables[-1].rows["C2F k=50"].keys() == tables[-1].published["C2F k=50"].keys()
    assert "80.28" in (out / "results.md").read_text()
    assert pandas.read_csv(out / "cmc.csv")["method"].nunique() == 6
    assert (out / "cmc.png").exists()


def test_the_chosen_lambda_goes_into_the_bundle(paper):
    chosen = rows(paper, "Lambda")
    assert chosen["best"]["Top-1"] >= chosen["coarse"]["Top-1"]
    assert (
        read_bundle(paper[0])["fine"].card.thresholds["coarse_weight"] == chosen["best"]["lambda"]
    )


def test_the_bundle_runs_as_it_is(paper, deployed):
    describer, crops, roc_auc = deployed(paper[0])
    viewpoints = describer.viewpoints(crops, describer.coarse(crops))
    in_torch = torch_describer(load_models(paper[0]), "cpu")
    assert roc_auc > 0.85
    assert (viewpoints == in_torch.viewpoints(crops, in_torch.coarse(crops))).mean() > 0.8
    assert len(describer.fine(crops, viewpoints)[0]) > 50


@pytest.mark.parametrize(
    "stage", ["softmax", "coarse", "viewpoint", "windshield", "fine", "lambda"]
)
def test_each_stages_folder_is_a_bundle_with_a_matcher_for_its_embedding(paper, stage):
    models = load_models(paper[0] / stage)
    assert models["matcher"].card.embedding == models["embedding"].hash
    assert models["matcher"].card.thresholds["logit_per_distance"] > 0


def test_a_second_run_keeps_finished_stages_and_adds_the_other_rows(
    paper, train, toy, settings, tmp_path
):
    out = shutil.copytree(paper[0], tmp_path / "out")
    for stage in ("softmax", "fine", "lambda", "evaluate"):
        shutil.rmtree(out / stage)
    short = {"epochs": 1, "max_batches": 1}
    changes = {name: settings[name] | short for name in ("softmax", "fine")}
    before = (out / "coarse/embedding.safetensors").stat().st_mtime_ns
    tables = train("c2f", toy, out, settings | changes | {"ablations": True})
    assert (out / "coarse/embedding.safetensors").stat().st_mtime_ns == before
    counts = {title[:7]: len(table.rows) for title, table in tables.items()}
    # The fine network's own row comes on top of the paper's four.
    assert [counts[f"Table {number}"] for number in (2, 3, 4, 5)] == [2, 2, 5, 5]


def test_proposals_are_marked_until_they_are_checked(paper, train, toy, tmp_path):
    train("c2f-propose", toy, tmp_path / "draft", {"viewpoints": 60, "windshields": 8}, paper[0])
    boxes = json.loads((tmp_path / "draft/windshields/annotations.json").read_text())
    assert len(boxes["images"]) == 8
    assert all(r.model_labelled for r in read_dataset(tmp_path / "draft/windshields").train)
    file = tmp_path / "draft/viewpoints/crops.csv"

    def row(out):
        tables = train("c2f-viewpoint", file, tmp_path / out, {"epochs": 1}, paper[0] / "coarse")
        return list(tables["Table 4: viewpoint accuracy"].rows)

    assert row("unchecked") == ["96-256-2, model-labelled"]
    pandas.read_csv(file).assign(model_labelled=0).to_csv(file, index=False)
    assert row("checked") == ["96-256-2"]


def test_leave_one_out_learns_to_classify_the_held_out_pictures(train, toy, settings, tmp_path):
    train("c2f-softmax", toy, tmp_path, settings["softmax"] | {"validation": "leave-one-out"})
    # Chance is 1 in 48.
    assert pandas.read_csv(tmp_path / "curves.csv")["Top-1"].max() > 30


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"coarse.identities": 45}, "a batch takes 45 identities, but only 44"),
        ({"windshield_set.min_pictures": 7}, "at most 0 can have 7 pictures"),
        ({"windshield_data": "all.csv"}, "has no windshield boxes"),
        ({"viewpoint_data": "boxes.json"}, "must label two viewpoints"),
    ],
)
def test_a_later_stages_fault_shows_before_any_training(
    train, toy, settings, tmp_path, changes, message
):
    changes = {name: toy / value if "data" in name else value for name, value in changes.items()}
    with pytest.raises(InputError, match=message):
        train("c2f", toy, tmp_path, settings | changes)
    assert not list(tmp_path.rglob("*.safetensors"))
