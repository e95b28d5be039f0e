"""REID_DATA=DIR python -m benchmarks.speed [PART]... [--models DIR] [--peers-python PATH]

The parts are adapt, pipeline, commands and nodes. Without adapt, --models gives its bundle.
The peers' Python must have ultralytics, which is AGPL, and so no dependency of this project.
"""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.speed import commands, nodes, pipeline
from benchmarks.speed.inputs import Inputs
from reid_ros.ros.launcher import private_graph

_PARTS = ["adapt", "pipeline", "commands", "nodes"]


def main(
    parts: Annotated[list[str] | None, typer.Argument()] = None,
    models: Path | None = None,
    peers_python: Path = Path(sys.executable),
) -> None:
    os.environ.update(private_graph())
    parts = parts or _PARTS
    with TemporaryDirectory() as folder:
        inputs = Inputs(Path(os.environ["REID_DATA"]), Path(folder))
        models = models or inputs.work / "models"
        commands.run("fetch")
        if "adapt" in parts:
            commands.time_adapt(inputs, models)
        if "pipeline" in parts:
            pipeline.time_pipeline(inputs, models, peers_python)
        if "nodes" in parts:
            nodes.time_nodes(inputs, models)
        if "commands" in parts:
            commands.time_commands(inputs, models)


if __name__ == "__main__":
    typer.run(main)
