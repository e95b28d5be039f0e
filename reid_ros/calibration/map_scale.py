"""Between the map image's pixels and metres, from two marks on it."""

import re
from dataclasses import dataclass

import numpy as np

from reid_ros.calibration.clicks import Scale
from reid_ros.calibration.georeference import places_of
from reid_ros.cameras.cameras_file import Origin
from reid_ros.core.arrays import Floats
from reid_ros.errors import InputError

_MIN_APART_PX = 20
_METRES_PER_PIXEL = (0.001, 10.0)
_NUMBER = r"[-+]?(?:\d+(?:\.\d*|,\d+)?|\.\d+)"
_PAIR = rf"({_NUMBER})\s*[,;\s]\s*({_NUMBER})"
# With y down, as a complex number whose imaginary part is up.
_PIXEL = (1, -1j)


@dataclass(frozen=True)
class MapScale:
    """As complex numbers, place = corner + step * pixel."""

    corner: complex
    step: complex
    origin: Origin | None = None

    @property
    def metres_per_pixel(self) -> float:
        return abs(self.step)

    @property
    def north_deg(self) -> float:
        """Clockwise from the image's up."""
        return float(np.angle(self.step, deg=True))

    def places(self, pixels: Floats) -> Floats:
        places = self.corner + self.step * (pixels @ _PIXEL)
        return np.stack([places.real, places.imag], axis=-1)

    def pixels(self, places: Floats) -> Floats:
        pixels = (places @ (1, 1j) - self.corner) / self.step
        return np.stack([pixels.real, -pixels.imag], axis=-1)


def map_scale(scale: Scale, size: tuple[int, int], origin: Origin | None) -> MapScale:
    """A distance alone puts the map's zero in the middle of the image, and north at its top."""
    if scale.by == "distance" and origin:
        raise InputError(
            "the cameras file has an origin, which a distance can't find on this map. "
            "Give the marks' coordinates, or remove the origin from the file."
        )
    if len(scale.marks) < 2 or None in scale.marks:
        raise InputError("click two marks on the map, far apart.")
    a, b = np.array(scale.marks) @ _PIXEL
    if abs(b - a) < _MIN_APART_PX:
        raise InputError("the marks are too close together. Drag them far apart.")
    if scale.by == "distance":
        step = complex(_distance_m(scale.distance) / abs(b - a))
        corner = -step * ((np.array(size) - 1) / 2 @ _PIXEL)
    else:
        if scale.by == "degrees":
            degrees = _coordinates(scale.degrees, "latitude and longitude", "48.13712, 11.57539")
            for mark, text in zip("AB", scale.degrees, strict=True):
                # No mark lies on two whole degrees, so that comma is a decimal one.
                if re.fullmatch(r"[-+]?\d+,\d+", _plain(text)):
                    raise InputError(f"mark {mark} has one number only. Add its longitude.")
            places, origin = places_of(degrees, origin)
        else:
            places = _coordinates(scale.metres, "x and y in metres", "120.5, -33")
        first, second = places @ (1, 1j)
        step = (second - first) / (b - a)
        corner = first - step * a
    if not _METRES_PER_PIXEL[0] <= abs(step) <= _METRES_PER_PIXEL[1]:
        raise InputError(
            f"that makes a pixel of the map {abs(step):.2g} m wide. Check the numbers."
        )
    return MapScale(corner, step, origin)


def _distance_m(text: str) -> float:
    match = re.fullmatch(r"(\d+(?:\.\d*|,\d\d?)?)\s*m?", text.strip())
    if not match:
        raise _unreadable(text, "the distance between the marks in metres", "42.5")
    return float(match[1].replace(",", "."))


def _coordinates(texts: tuple[str, str], what: str, example: str) -> Floats:
    rows = []
    for mark, text in zip("AB", texts, strict=True):
        match = re.fullmatch(_PAIR, _plain(text))
        if not match:
            raise _unreadable(text, f"the {what} of mark {mark}", example)
        if re.fullmatch(r"[-+]?\d+,\d+,\d+", _plain(text)):
            raise InputError(
                f"'{text}' can be split in two ways. Put a space between mark {mark}'s numbers."
            )
        rows.append([float(number.replace(",", ".")) for number in match.groups()])
    return np.array(rows)


def _plain(text: str) -> str:
    return text.replace("\N{MINUS SIGN}", "-").replace("°", "").strip(" \t()")


def _unreadable(text: str, what: str, example: str) -> InputError:
    if not text.strip():
        return InputError(f"type {what}, such as {example}")
    return InputError(f"can't read '{text}' as {what}. Write it like {example}")
