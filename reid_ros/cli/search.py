"""reid search"""

import logging
import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from reid_ros.errors import InputError

_log = logging.getLogger(__name__)


def search(
    query: Annotated[Path, typer.Argument(help="A photo or a crop, or a folder of them.")],
    gallery: Annotated[Path, typer.Argument(help="A folder of pictures, or of a run's results.")],
    top: Annotated[int, typer.Option(min=1, help="Matches for each query.")] = 10,
    out: Annotated[
        Path | None, typer.Option(help="The CSV file. Without it, standard output.")
    ] = None,
    sheet: Annotated[
        Path | None,
        typer.Option(help="The contact sheet. By default a PNG named like --out, or matches.png."),
    ] = None,
    box: Annotated[
        str | None, typer.Option(metavar="X,Y,W,H", help="The vehicle in the photo, in pixels.")
    ] = None,
    crops: Annotated[
        bool, typer.Option("--crops", help="Every picture is a crop, so detect nothing.")
    ] = False,
    source: Annotated[
        list[Path] | None, typer.Option(help="A run's recording, if it has moved. May repeat.")
    ] = None,
    models: Annotated[Path | None, typer.Option(help="A bundle from reid train or import.")] = None,
    device: Literal["auto", "cpu", "cuda"] = "auto",
) -> None:
    """Find a photo's vehicle in a folder of pictures, or in a finished run."""
    from reid_ros.atomic_file import atomic_file
    from reid_ros.models.bundle import load_models
    from reid_ros.models.runtime import choose_device
    from reid_ros.search import photos
    from reid_ros.search.contact_sheet import is_contact_sheet, write_contact_sheet
    from reid_ros.search.matches_csv import is_matches_csv, matches_csv
    from reid_ros.search.ranking import rank
    from reid_ros.search.run_crops import is_run, run_crops
    from reid_ros.search.vehicle_finder import VehicleFinder

    if out and out.is_dir():
        raise InputError(f"{out} is a folder. Give --out the name of a CSV file.")
    sheet = sheet or (out or Path("matches")).with_suffix(".png")
    if sheet.suffix.lower() != ".png" or sheet == out:
        raise InputError(f"{sheet}: the contact sheet needs a name of its own that ends in .png.")
    for option, path, is_ours in (("out", out, is_matches_csv), ("sheet", sheet, is_contact_sheet)):
        if path and path.exists() and not (path.is_file() and is_ours(path)):
            raise InputError(f"{path} exists, and no search wrote it. Choose another --{option}.")
    if source and not is_run(gallery):
        raise InputError(f"--source goes with a run's results, and {gallery} holds none.")
    if box and query.is_dir():
        raise InputError(f"--box goes with one photo, and {query} is a folder.")

    def pictures_at(place: Path) -> list[Path]:
        paths = [path for path in photos.pictures_at(place) if path.resolve() != sheet.resolve()]
        if not paths:
            raise InputError(f"{sheet} is a contact sheet, and there is no other picture.")
        return paths

    queries, pictures = pictures_at(query), [] if is_run(gallery) else pictures_at(gallery)
    bundle, chosen = load_models(models), choose_device(device)
    finder = None if crops else VehicleFinder(bundle["detector"], chosen)
    asked = [photos.marked_crop(query, _box(box))] if box else photos.query_crops(queries, finder)
    known = photos.gallery_crops(pictures, finder) if pictures else run_crops(gallery, source or ())
    matches = rank(asked, known, top, bundle, chosen)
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


def _box(text: str) -> list[float]:
    if not re.fullmatch(r"-?\d+(\.\d*)?(, ?-?\d+(\.\d*)?){3}", text):
        raise InputError(f"--box takes X,Y,W,H in pixels, such as 40,30,200,120, and not '{text}'.")
    return [float(value) for value in text.split(",")]
