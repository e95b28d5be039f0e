import pytest
import typer
import yaml
from typer.testing import CliRunner

from reid_ros.cli.train import train
from reid_ros.errors import InputError


def run(*arguments):
    app = typer.Typer()
    app.command()(train)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_without_a_recipe_it_lists_them():
    assert {"c2f", "c2f-fine", "novem-lf-nn"} <= {line.split()[0] for line in run().splitlines()}


def test_set_beats_the_file_which_beats_the_row(tmp_path):
    (tmp_path / "short.yaml").write_text("epochs: 5\npictures: 3\n")
    options = ["--row", "margin-0.2-20x7", "--config", tmp_path / "short.yaml"]
    shown = yaml.safe_load(run("c2f-fine", *options, "--set", "epochs=2", "--show"))
    assert [shown[name] for name in ("margin", "identities", "pictures", "epochs")] == [
        0.2,
        20,
        3,
        2,
    ]


@pytest.mark.parametrize("recipe", ["c2f", "novem"])
def test_the_listing_is_itself_a_settings_file(tmp_path, recipe):
    (tmp_path / "all.yaml").write_text(listing := run(recipe, "--show"))
    assert run(recipe, "--config", tmp_path / "all.yaml", "--show") == listing


def test_a_list_keeps_names_that_look_like_numbers():
    shown = yaml.safe_load(run("novem-pairs", "--set", "cameras=[01, no]", "--show"))
    assert shown["cameras"] == ["01", "no"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("c2f-corse", "Did you mean 'c2f-coarse'"),
        ("c2f-coarse --row margin0.3", "Did you mean 'margin-0.3'"),
        ("c2f-coarse --set epoch=1", "Did you mean 'epochs'"),
        ("c2f-coarse --set epochs", "expected NAME=VALUE"),
        ("c2f-coarse", "needs --data and --out"),
    ],
)
def test_a_mistake_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        run(*arguments.split())
