"""Latitudes and longitudes in a site's map."""

import numpy as np

from reid_ros.cameras.cameras_file import Origin
from reid_ros.cameras.navigation import east_north
from reid_ros.core.arrays import Floats
from reid_ros.errors import InputError

_REACH_M = 50_000.0
_EARTH_RADIUS_M = 6_371_000.0


def places_of(degrees: Floats, origin: Origin | None) -> tuple[Floats, Origin]:
    """(N, 2) latitudes and longitudes to metres from the origin. Without one, the first is it."""
    if (np.abs(degrees) > (90, 180)).any():
        raise InputError("a latitude lies within ±90 degrees, and a longitude within ±180.")
    anchor = "the cameras file's origin" if origin else "the first"
    way_out = " If the origin is what is wrong, remove it from the file." if origin else ""
    origin = origin or Origin(latitude=degrees[0, 0], longitude=degrees[0, 1])
    # Along the surface: on the map's plane, the far side of the Earth is near again.
    ours, theirs = np.radians(degrees).T, np.radians([origin.latitude, origin.longitude])
    cosines = np.sin(ours[0]) * np.sin(theirs[0])
    cosines += np.cos(ours[0]) * np.cos(theirs[0]) * np.cos(ours[1] - theirs[1])
    if (far_m := _EARTH_RADIUS_M * np.arccos(cosines.clip(-1, 1)).max()) > _REACH_M:
        raise InputError(
            f"a point lies {far_m / 1000:.0f} km from {anchor}, {origin.latitude}, "
            f"{origin.longitude}. Check the signs, and that latitude comes first.{way_out}"
        )
    return np.array([east_north(north, east, origin) for north, east in degrees]), origin
