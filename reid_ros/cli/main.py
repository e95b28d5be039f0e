"""The `reid` command. Subcommands import their work when they run, so that --help is quick."""

import logging
import sys

import typer

from reid_ros.cli.adapt import adapt
from reid_ros.cli.calibrate import calibrate
from reid_ros.cli.check import check
from reid_ros.cli.demo import demo
from reid_ros.cli.evaluate import evaluate
from reid_ros.cli.fetch import fetch
from reid_ros.cli.import_model import import_model
from reid_ros.cli.launch import launch
from reid_ros.cli.play import play
from reid_ros.cli.replay import replay
from reid_ros.cli.search import search
from reid_ros.cli.status import status
from reid_ros.cli.train import train
from reid_ros.errors import InputError

app = typer.Typer(
    help="One merged vehicle list from many cameras.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    *(demo, launch, status, play, check, replay, evaluate),
    *(calibrate, adapt, fetch, train, search),
):
    app.command()(command)
app.command("import")(import_model)


def main() -> None:
    logging.basicConfig(format="reid: %(message)s")
    logging.getLogger("reid_ros").setLevel(logging.INFO)
    try:
        app(prog_name="reid")
    except InputError as error:
        print(f"reid: {error}", file=sys.stderr)
        sys.exit(2)
