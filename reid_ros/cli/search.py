"""reid search"""

import logging
from pathlib import Path
from typing import Annotated, Literal

import typer

from reid_ros.errors import InputError

_log = logging.getLogger(__name__)


def search(
    query: Annotated[Path, typer.Argument(help="A picture of one vehicle, or a folder of them.")],
    gallery: Annotated[Path, typer.Argument(help="The folder of pictures to search.")],
    top: Annotated[int, typer.Option(min=1, help="Matches for each query.")] = 10,
    out: Annotated[
        Path | None, typer.Option(help="The CSV file. Without it, standard output.")
    ] = None,
    sheet: Annotated[
        Path | None,
        typer.Option(help="The contact sheet. By default a PNG named like --out, or matches.png."),
    ] = None,
    models: Annotated[Path | None, typer.Option(help="A bundle from reid train.")] = None,
    device: Literal["auto", "cpu", "cuda"] = "auto",
) -> None:
    """Rank a folder of vehicle pictures against a picture."""
    from reid_ros.atomic_file import atomic_file
    from reid_ros.matching import search as searching
    from reid_ros.matching.contact_sheet import is_contact_sheet, write_contact_sheet
    from reid_ros.matching.matches_csv import is_matches_csv, matches_csv
    from reid_ros.models.bundle import load_models
    from reid_ros.models.runtime import choose_device

    if out and out.is_dir():
        raise InputError(f"{out} is a folder. Give --out the name of a CSV file.")
    sheet = sheet or (out or Path("matches")).with_suffix(".png")
    if sheet.suffix.lower() != ".png" or sheet == out:
        raise InputError(f"{sheet}: the contact sheet needs a name of its own that ends in .png.")
    for option, path, is_ours in (("out", out, is_matches_csv), ("sheet", sheet, is_contact_sheet)):
        if path and path.exists() and not (path.is_file() and is_ours(path)):
            raise InputError(f"{path} exists, and no search wrote it. Choose another --{option}.")
    queries, pictures = (
        [path for path in searching.pictures_at(place) if path.resolve() != sheet.resolve()]
        for place in (query, gallery)
    )
    if not queries or not pictures:
        raise InputError(f"{sheet} is a contact sheet, and there is no other picture.")
    matches = searching.search(queries, pictures, top, load_models(models), choose_device(device))
    try:
        if out:
            with atomic_file(out) as draft:
                draft.write_bytes(matches_csv(matches))
        else:
            typer.echo(matches_csv(matches), nl=False)
        write_contact_sheet(sheet, matches)
    except OSError as error:
        raise InputError(f"can't write the results: {error}.") from None
    _log.info("The contact sheet is %s", sheet)
