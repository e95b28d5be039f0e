import pandas
import pytest

from reid_ros.errors import InputError
from reid_ros.models.bundle import read_bundle

DISJOINT = "Table I: accuracy, disjoint split"


@pytest.fixture(scope="module")
def settings(tiny):
    network = {"epochs": 12, "hidden": [64, 32], "batch": 64, "learning_rate": 0.003}
    heads = tiny | {"epochs": 15, "batch": 16, "learning_rate": 0.01}
    return {"features": tiny, "heads": heads, "network": network, "trees": 50}


@pytest.fixture(scope="module")
def paper(train, toy, settings, tmp_path_factory):
    out = tmp_path_factory.mktemp("novem")
    return out, train("novem", toy / "all.csv", out, settings)


@pytest.mark.parametrize("split", ["paper", "disjoint"])
def test_all_three_matchers_learn_and_get_the_papers_tables_and_plots(paper, split):
    out, tables = paper
    accuracy = tables[f"Table I: accuracy, {split} split"]
    assert accuracy.rows.keys() == accuracy.published.keys()
    assert all(row["ROC AUC"] > 0.65 for row in accuracy.rows.values())
    thresholds = tables[f"Table II: thresholds, {split} split"]
    assert thresholds.rows.keys() == thresholds.published.keys()
    plots = {path.stem for path in (out / split).glob("*.png")}
    assert plots >= {"roc", "precision_recall", "f1", "thresholds"}


@pytest.mark.parametrize("folder", [".", "lf-rf", "hlvf-rf", "heads"])
def test_each_bundle_runs_as_it_is(paper, deployed, folder):
    assert deployed(paper[0] / folder)[2] > 0.65


def test_heads_from_one_data_set_serve_another_that_has_no_labels(train, toy, settings, tmp_path):
    heads = train("novem-attributes", toy / "all.csv", tmp_path / "heads", settings["heads"])
    assert list(heads["Attribute heads"].rows) == ["colour"]
    assert heads["Attribute heads"].rows["colour"]["test accuracy"] > 0.7
    tables = train("novem-hlvf-rf", toy, tmp_path / "forest", settings, tmp_path / "heads")
    assert tables[DISJOINT].rows["HLVF+RF"]["ROC AUC"] > 0.65


def test_without_labels_hlvf_is_absent_and_not_invented(train, toy, settings, tmp_path):
    tables = train("novem", toy, tmp_path / "all", settings | {"methods": ["hlvf-rf", "lf-rf"]})
    assert list(tables[DISJOINT].rows) == ["LF+RF"]
    assert "HLVF+RF is absent" in tables[DISJOINT].note
    with pytest.raises(InputError, match="labels no type, colour, make or model"):
        train("novem-hlvf-rf", toy, tmp_path / "alone", settings)


def test_attributes_from_a_file_are_used_as_given(train, toy, settings, tmp_path):
    labels = pandas.read_csv(toy / "all.csv")
    telling = labels.assign(make=labels["identity"], make_confidence=0.9)
    telling.to_csv(tmp_path / "service.csv", sep=";", decimal=",", index=False)
    changes = settings | {"attribute_file": tmp_path / "service.csv"}
    tables = train("novem-hlvf-rf", toy, tmp_path / "out", changes)
    assert tables[DISJOINT].rows["HLVF+RF"]["AP"] == 1
    assert read_bundle(tmp_path / "out")["matcher"].card.options["class_counts"] == [4, 60]
    telling[1:].to_csv(tmp_path / "service.csv", index=False)
    with pytest.raises(InputError, match=r"no row whose path is image/0000000\.jpg"):
        train("novem-hlvf-rf", toy, tmp_path / "short", changes)
