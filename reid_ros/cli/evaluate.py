"""`reid evaluate`."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def evaluate(
    out: Annotated[Path, Argument(metavar="OUT", help="The results of a run.")],
    labels: Annotated[
        Path, Option(metavar="DIR", help="Holds cameras.yaml, and labels.csv, world.csv or both.")
    ],
    since: Annotated[float, Option(min=0, metavar="SECONDS", help="Skip the first seconds.")] = 0,
) -> None:
    """Score results against labels, and print the figures as JSON."""
    from reid_ros.evaluation.score import score
    from reid_ros.recordings.summary import is_partial

    if is_partial(out):
        logging.getLogger(__name__).warning(
            "%s is partial, so what it lacks counts as missed.", out
        )
    print(json.dumps(score(labels, out, since), indent=2))
