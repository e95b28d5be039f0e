import csv
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
import typer
from scipy.special import logit
from typer.testing import CliRunner

from reid_ros.cli.search import search
from reid_ros.errors import InputError
from reid_ros.models.bundle import ModelCard
from reid_ros.models.preprocessing import Preprocessing
from reid_ros.models.weights import build_network, save_model

SIZE = Preprocessing(width=32, height=32)
PAINTS = {"red.png": (0, 0, 200), "maroon.png": (0, 0, 150), "=blue,1.png": (200, 0, 0)}


def write_bundle(folder, coarse_weight):
    """Random networks that see a front and a windshield in everything."""
    torch.manual_seed(0)

    def add(role, architecture, options, change=None, **fields):
        card = ModelCard(architecture=architecture, options=options, cpu="torch", **fields)
        network = build_network(card)
        network.load_state_dict(network.state_dict() | (change or {}))
        return save_model(folder, role, card, network)

    options = {"backbone": "test_resnet", "normalize": True}
    reads = add("embedding", "embedding", options, preprocessing=SIZE).hash
    line = {"line.weight": torch.tensor([[-10.0]]), "line.bias": torch.tensor([2.0])}
    limits = {"logit_per_distance": 10, "symmetric": 1}
    add("matcher", "distance_logistic", {"width": 96}, line, embedding=reads, thresholds=limits)
    front = {"0.bias": torch.tensor([9.0, 0.0])}
    add("viewpoint", "perceptron", {"widths": [96, 2]}, front, embedding=reads)
    whole = {
        "projection.weight": torch.zeros(5, 96),
        "projection.bias": torch.tensor([0, 0, 1, 1, 1.0]),
    }
    boxes = {"backbone": "test_resnet", "width": 5}
    add("windshield", "embedding", boxes, whole, preprocessing=SIZE, thresholds={"min_score": 0.5})
    # This one finds all windshields alike.
    blind = {"projection.weight": torch.zeros(5, 96)}
    limits = {"coarse_weight": coarse_weight, "min_width_px": 8}
    add("fine", "embedding", boxes, blind, preprocessing=SIZE, thresholds=limits)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("@gallery").mkdir()
    for name, paint in PAINTS.items():
        cv2.imwrite(f"@gallery/{name}", np.full((40, 50, 3), paint, np.uint8))
    cv2.imwrite("query.png", np.full((20, 30, 3), PAINTS["red.png"], np.uint8))
    write_bundle(tmp_path / "models", 1.0)


def run(*arguments, models="models"):
    app = typer.Typer()
    app.command()(search)
    result = CliRunner().invoke(app, [*arguments, "--models", models], catch_exceptions=False)
    return list(csv.DictReader(result.stdout.splitlines()))


def test_the_same_paint_ranks_first_and_no_name_starts_a_formula():
    rows = run("query.png", "@gallery")
    assert [row["match"] for row in rows] == [f"./@gallery/{name}" for name in PAINTS]
    assert [row["rank"] for row in rows] == ["1", "2", "3"]
    assert float(rows[0]["probability"]) == pytest.approx(1 / (1 + np.exp(-2)), abs=0.002)


def test_equal_windshields_pull_a_match_closer_by_lambda(tmp_path):
    write_bundle(tmp_path / "mixing", 0.25)
    coarse, mixed = (
        2 - logit(float(run("query.png", "@gallery", models=models)[1]["probability"]))
        for models in ("models", "mixing")
    )
    assert coarse > 0.2
    assert mixed == pytest.approx(0.25 * coarse, abs=0.02)


def test_a_folder_of_queries_gives_a_csv_file_and_a_sheet_with_a_row_for_each():
    for _ in range(2):
        run("@gallery", "@gallery", "--top", "2", "--out", "@gallery/found.csv")
    lines = Path("@gallery/found.csv").read_text().splitlines()
    assert (lines[0], len(lines)) == ("query,match,rank,probability", 7)
    sheet = cv2.imread("@gallery/found.png")
    height, width = sheet.shape[:2]
    last_row = [sheet[height * 4 // 5, width * sixth // 6].tolist() for sixth in (1, 3, 5)]
    assert last_row == [[0, 0, 200], [0, 0, 200], [0, 0, 150]]


def test_an_unreadable_gallery_picture_is_named_and_left_out(caplog):
    Path("@gallery/broken.jpg").write_text("<html>")
    assert len(run("query.png", "@gallery")) == 3
    assert "broken.jpg" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.png @gallery", r"missing\.png: no such picture"),
        ("notes.csv @gallery", r"notes\.csv is not a readable picture"),
        ("query.png @gallery --box 1,2", "--box takes X,Y,W,H"),
        ("query.png @gallery --box 90,0,5,5", "--box holds nothing of query.png, which is 30x20"),
        ("query.png @gallery --source a.mcap", "--source goes with a run"),
        ("query.png models", "models holds no pictures"),
        ("query.png @gallery --out notes.csv", r"notes\.csv exists, and no search wrote it"),
        ("query.png @gallery --out query.csv", r"query\.png exists, and no search wrote it"),
        ("query.png @gallery --out notes.csv/a.csv", "can't write"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_overwritten(arguments, message):
    Path("notes.csv").write_text("mine")
    before = Path("query.png").read_bytes()
    with pytest.raises(InputError, match=message):
        run(*arguments.split())
    assert (Path("notes.csv").read_text(), Path("query.png").read_bytes()) == ("mine", before)
