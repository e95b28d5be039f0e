"""`reid import`."""

import re
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from reid_ros.core.limits import MAX_IMAGE_SIDE_PX
from reid_ros.errors import InputError


def import_model(
    source: Annotated[
        str,
        Argument(
            metavar="FILE_OR_HUB_NAME",
            help="An .onnx file, or a transformers detector's folder or name on the hub.",
        ),
    ],
    role: Annotated[Literal["detector", "embedding"], Option(help="What the model is.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new bundle, or one to add it to.")],
    data: Annotated[
        Path | None, Option(help="Labelled pictures or crops, to fit its thresholds to.")
    ] = None,
    picture: Annotated[Path | None, Option(help="A street picture to check a detector on.")] = None,
    classes: Annotated[
        str | None, Option(help="coco, all names in order, a file of them, or THEIRS=OURS,...")
    ] = None,
    size: Annotated[
        str | None, Option(metavar="WxH", help="The input's size, if it takes any.")
    ] = None,
    pixels: Annotated[
        Literal["imagenet", "0-1", "0-255"] | None, Option(help="The RGB values that it takes.")
    ] = None,
    layout: Annotated[str | None, Option(help="Of an ONNX detector's output.")] = None,
    even_score: Annotated[
        float | None,
        Option(min=0.01, max=0.99, help="The score at which a box is as likely right as not."),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace it in --out.")] = False,
) -> None:
    """Make a bundle for --models of your own detector or embedding."""
    from training.importing.request import Request

    request = Request(source, role, data, picture, _size(size), pixels, classes, layout, even_score)
    from training.importing.importer import import_into

    print("\n".join(import_into(out, request, overwrite)))
    print(f"The bundle is ready. Use it with --models {out}")


def _size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    sides = re.fullmatch(r"([1-9]\d{0,4})x([1-9]\d{0,4})", text)
    if not sides or max(map(int, sides.groups())) > MAX_IMAGE_SIDE_PX:
        raise InputError(f"--size takes WIDTHxHEIGHT, such as 640x384, and not '{text}'.")
    return int(sides[1]), int(sides[2])
