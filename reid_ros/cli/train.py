"""reid train"""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from reid_ros.errors import InputError, unknown_name


def train(
    recipe: Annotated[str | None, typer.Argument(help="Leave it out to list the recipes.")] = None,
    data: Annotated[Path | None, typer.Option(help="The data set.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder for the bundle, checkpoints and results.")
    ] = None,
    models: Annotated[Path | None, typer.Option(help="The bundle of an earlier stage.")] = None,
    row: Annotated[str | None, typer.Option(help="A row of the paper's table.")] = None,
    config: Annotated[Path | None, typer.Option(help="A YAML file of settings.")] = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="One setting.")
    ] = None,
    show: Annotated[bool, typer.Option("--show", help="List the settings and stop.")] = False,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    device: Literal["auto", "cpu", "cuda"] = "auto",
) -> None:
    """Fit a model. Repeat the command to resume it."""
    from reid_ros.models.runtime import choose_device
    from reid_ros.yaml_file import read_yaml
    from training import processes
    from training.job import NO_DATA, Job
    from training.recipes import RECIPES
    from training.settings import overridden

    if recipe is None:
        for known in RECIPES.values():
            print(f"{known.name:<20}{known.summary}")
        return
    if recipe not in RECIPES:
        raise unknown_name("recipe", recipe, list(RECIPES))
    chosen = RECIPES[recipe]
    if row is not None and row not in chosen.rows:
        if not chosen.rows:
            raise InputError(f"{recipe} has no rows. Leave out --row.")
        raise unknown_name("row", row, list(chosen.rows))
    settings = overridden(chosen.defaults, chosen.rows[row] if row else {})
    wishes = (read_yaml(config) if config else {}) | dict(map(_assignment, changes or []))
    settings = overridden(settings, wishes)
    if show:
        for name, value, meaning in settings.listed():
            print(f"{name}: {json.dumps(value, default=str)}  # {' '.join(meaning.split())}")
        if chosen.rows:
            print(f"# rows: {', '.join(chosen.rows)}")
        return
    if out is None or (data is None and chosen.needs_data):
        raise InputError(f"{recipe} needs {'--data and ' * chosen.needs_data}--out.")
    job = Job(data or NO_DATA, out, models, seed, choose_device(device))
    with processes.joined(job.device):
        tables = chosen.run(job, settings)
        if processes.rank() == 0:
            print("\n".join(table.markdown() for table in tables))


def _assignment(text: str) -> tuple[str, Any]:
    """The value stays text, for the setting's own type to read, unless it is a list or null."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(f"--set {text}: expected NAME=VALUE.")
    if value.startswith("[") and value.endswith("]"):
        return name, [item.strip(" '\"") for item in value[1:-1].split(",") if item.strip()]
    return name, None if value == "null" else value
