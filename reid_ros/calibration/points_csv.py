"""Reads ground points from a CSV file."""

from pathlib import Path

import numpy as np

from reid_ros.calibration.fit import MAX_POINTS, GroundPoints
from reid_ros.calibration.georeference import places_of
from reid_ros.calibration.views import View
from reid_ros.cameras.cameras_file import Origin
from reid_ros.errors import InputError, unknown_name
from reid_ros.recordings.csv_table import read_csv

_METRES, _DEGREES = ("x", "y"), ("latitude", "longitude")
_PLACE_SIGMA_M = 0.1


def read_points(
    path: Path, views: dict[str, View], origin: Origin | None
) -> tuple[dict[str, GroundPoints], Origin | None]:
    """Each camera's points, and the map's origin, which latitudes give if there was none."""
    table = read_csv(path, ("camera", "u", "v"))
    given = [pair for pair in (_METRES, _DEGREES) if all(name in table for name in pair)]
    if len(given) != 1:
        raise InputError(f"{path} needs either the columns x and y, or latitude and longitude.")
    if not len(table):
        raise InputError(f"{path} has no points.")
    cameras = np.array(table.text("camera"))
    rows_of = {name: np.flatnonzero(cameras == name) for name in views if name in cameras}
    for name in cameras[~np.isin(cameras, list(views))][:1].tolist():
        raise InputError(f"{path}: {unknown_name('fixed camera', name, list(views))}")
    for name, rows in rows_of.items():
        if len(rows) > MAX_POINTS:
            raise InputError(f"{path}: {name} has {len(rows)} points. The limit is {MAX_POINTS}.")

    pixels, places = table.numbers("u", "v"), table.numbers(*given[0])
    for name in rows_of:
        size = views[name].geometry.width, views[name].geometry.height
        for column, values, limit in zip("uv", pixels.T, size, strict=True):
            outside = (cameras == name) & ((values < -1) | (values > limit))
            table.refuse(column, outside, f"must lie in the picture of {size[0]}x{size[1]} pixels")
    if given[0] == _DEGREES:
        try:
            places, origin = places_of(places, origin)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    return {
        name: GroundPoints(
            [f"the point on line {table.lines[row]}" for row in rows],
            pixels[rows],
            places[rows],
            _PLACE_SIGMA_M,
        )
        for name, rows in rows_of.items()
    }, origin
