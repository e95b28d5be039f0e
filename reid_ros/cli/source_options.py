"""The options with which `reid replay` and `reid check` open a recording."""

import re
from decimal import Decimal
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from reid_ros.errors import InputError

Sources = Annotated[
    list[Path],
    Argument(
        metavar="SOURCE...",
        help="Bags, one video or picture folder per camera, or a CSV of boxes.",
    ),
]
Config = Annotated[Path | None, Option(metavar="FILE", help="A YAML file of settings.")]
Cameras = Annotated[
    Path | None, Option(metavar="FILE", help="A cameras file, or a calibration tool's YAML.")
]
Poses = Annotated[
    Path | None,
    Option(
        metavar="FILE",
        help="Moving cameras' poses, for a CSV of boxes. Default: poses.csv beside it.",
    ),
]
Since = Annotated[
    float, Option(min=0, metavar="SECONDS", help="Skip this much of the recording's start.")
]
Rate = Annotated[
    float | None,
    Option(
        min=0.01,
        metavar="HZ",
        help="Use at most this many images a second of each camera. Pictures that aren't named "
        "by their stamps were taken at this rate.",
    ),
]
Models = Annotated[
    Path | None, Option(metavar="DIR", help="A bundle whose models replace the shipped ones.")
]
Topics = Annotated[
    str, Option(metavar="PATTERN", help="The bag's topics to use, as globs joined by commas.")
]
Starts = Annotated[
    list[str] | None,
    Option(metavar="CAMERA=SECONDS", help="When a video starts. Once for each; default 0."),
]


def starts_ns(texts: list[str] | None) -> dict[str, int]:
    found = {}
    for text in texts or ():
        if not (given := re.fullmatch(r"(.+)=([-+]?\d{1,10}(\.\d*)?)", text)):
            raise InputError(f"--start takes CAMERA=SECONDS, such as north=1.5, and not '{text}'.")
        found[given[1]] = int(Decimal(given[2]) * 10**9)
    return found
