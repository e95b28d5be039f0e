"""What a folder of results holds, and when that may be replaced."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from reid_ros.errors import InputError

DETECTIONS, VEHICLES, SUMMARY = "detections.csv", "vehicles.csv", "summary.json"
FINAL, TRIPS, PATHS = "final", "trips.csv", "paths.geojson"
FINAL_FILES = tuple(f"{FINAL}/{name}" for name in (DETECTIONS, VEHICLES, SUMMARY, TRIPS, PATHS))
REPORT, BAG = "report.html", "results_bag"
BAG_FILES = (f"{BAG}/{BAG}.mcap", f"{BAG}/metadata.yaml")


def require_free(
    folder: Path,
    overwrite: bool = False,
    extras: Collection[str] = (),
    inputs: Collection[Path] = (),
) -> None:
    """Refuses, before any work is done, a folder that results and their `extras` can't go into."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Results need a folder.")
    read = {path.resolve() for path in inputs} - {folder.resolve()}
    for file in _in_the_way(folder, extras):
        if not overwrite:
            raise InputError(
                f"{folder} already holds results ({file.name}). Choose another, or remove them."
            )
        if read & {file, file.parent}:
            raise InputError(f"{file} is this run's input, so its results need another folder.")


def remove_results(folder: Path, extras: Collection[str]) -> None:
    """Also the former run's extras, which would pass for this run's. Other files stay."""
    for file in _in_the_way(folder, extras):
        file.unlink()
        if file.parent != folder.resolve() and not any(file.parent.iterdir()):
            file.parent.rmdir()


def _in_the_way(folder: Path, extras: Collection[str]) -> list[Path]:
    names, folder = [DETECTIONS, VEHICLES, *extras], folder.resolve()
    with suppress(OSError, ValueError, KeyError, TypeError):
        names += json.loads((folder / SUMMARY).read_text())["extra_files"]
    files = dict.fromkeys(folder / name for name in (*names, SUMMARY))
    return [f for f in files if f.is_file() and f.parent.resolve().is_relative_to(folder)]
