"""Keeps the cameras file's origin at the map's zero when the page's scale changes."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from reid_ros.calibration.clicks import Clicks, Georeference, Scale
from reid_ros.calibration.map_scale import MapScale, map_scale
from reid_ros.cameras.cameras_file import Origin
from reid_ros.cameras.navigation import degrees_of
from reid_ros.errors import InputError

# Two scales that put the marks this close together describe one map frame.
_SAME_FRAME_M = 0.5


def scale_and_notice(
    clicks: Clicks, size: tuple[int, int], filed: Origin | None
) -> tuple[MapScale, str]:
    """The scale, with the origin that the file should have. The user's own never changes."""
    saved, by_degrees = clicks.georeference, clicks.scale.by == "degrees"
    if not saved or saved.origin != filed:
        scale = map_scale(clicks.scale, size, filed)
        if saved and filed and not by_degrees and not _agree(saved.scale, scale, size):
            return scale, (
                "These x and y don't fit the file's origin, going by the latitudes that you saved. "
                "Correct them, or correct the origin in the file."
            )
        return scale, ""
    if by_degrees:
        # Any origin nearby serves, and cameras that are placed already keep their place.
        with suppress(InputError):
            return map_scale(clicks.scale, size, filed), ""
        return map_scale(clicks.scale, size, None), ""
    scale, earth = map_scale(clicks.scale, size, None), map_scale(saved.scale, size, None)
    assert earth.origin is not None
    zero = earth.places(scale.pixels(np.zeros((1, 2))))
    [(latitude, longitude)] = degrees_of(zero, earth.origin).tolist()
    moved = replace(scale, origin=Origin(latitude=latitude, longitude=longitude))
    if _agree(saved.scale, moved, size):
        return moved, ""
    return scale, (
        "This scale doesn't fit the latitudes that you saved, so it is saved without an origin. "
        "Scale by latitude and longitude if vehicles with satellite positions are to join."
    )


def georeference_after(
    clicks: Clicks, filed: Origin | None, written: Origin | None
) -> Georeference | None:
    """What to remember of a save that found the origin `filed`, and left `written`."""
    saved = clicks.georeference
    scale = clicks.scale if clicks.scale.by == "degrees" else saved and saved.scale
    ours = not filed or (saved and saved.origin == filed)
    return Georeference(scale=scale, origin=written if ours else None) if scale else None


def _agree(by_degrees: Scale, scale: MapScale, size: tuple[int, int]) -> bool:
    try:
        earth = map_scale(by_degrees, size, scale.origin)
    except InputError:
        return False
    marks = np.array(by_degrees.marks)
    return bool(np.hypot(*(earth.places(marks) - scale.places(marks)).T).max() < _SAME_FRAME_M)
