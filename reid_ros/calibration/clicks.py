"""All that the user has entered on the page, and the file that keeps it between runs."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from reid_ros.atomic_file import atomic_file
from reid_ros.calibration.fit import MAX_POINTS
from reid_ros.cameras.cameras_file import Origin
from reid_ros.errors import InputError, invalid

Coordinate = Annotated[float, Field(ge=-1e6, le=1e6)]
Pixel = tuple[Coordinate, Coordinate]
Typed = Annotated[str, Field(max_length=100)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Pair(_Part):
    """One ground point. A half that is missing is still to be clicked."""

    picture: Pixel | None = None
    map: Pixel | None = None


class CameraClicks(_Part):
    size: tuple[PositiveInt, PositiveInt]
    pairs: list[Pair] = Field(default=[], max_length=MAX_POINTS)
    ignore: list[list[Pixel]] | None = None
    """None while the cameras file's polygons stand. One under three corners is unfinished."""
    drawing: bool = False
    """Whether the last polygon is still open, so that a click adds a corner to it."""

    def resized(self, size: tuple[int, int]) -> "CameraClicks":
        """For pictures of the same view at another resolution."""
        if size == self.size:
            return self

        def moved(pixel: Pixel) -> Pixel:
            u, v = np.add(pixel, 0.5) * size / self.size - 0.5
            return u, v

        return CameraClicks(
            size=size,
            pairs=[Pair(picture=p.picture and moved(p.picture), map=p.map) for p in self.pairs],
            ignore=self.ignore and [list(map(moved, corners)) for corners in self.ignore],
            drawing=self.drawing,
        )


class Scale(_Part):
    """Two marks on the map, and what the user typed of them."""

    by: Literal["distance", "degrees", "metres"] = "distance"
    marks: list[Pixel | None] = Field(default=[], max_length=2)
    """A and B. One that was removed is None, so that the other keeps its letter."""
    distance: Typed = ""
    degrees: tuple[Typed, Typed] = ("", "")
    metres: tuple[Typed, Typed] = ("", "")


class Georeference(_Part):
    """The last scale by latitude and longitude that was saved."""

    scale: Scale
    origin: Origin | None
    """What the page last wrote into the cameras file. Any other origin there is the user's."""


class Clicks(_Part):
    map_name: str
    map_hash: str
    revision: int = 0
    """Counts the changes, so that a page that was left open can't undo another's."""
    scale: Scale = Scale()
    georeference: Georeference | None = None
    cameras: dict[str, CameraClicks] = {}

    def write(self, path: Path) -> None:
        try:
            with atomic_file(path) as draft:
                draft.write_text(self.model_dump_json(indent=1), encoding="utf-8")
        except OSError as error:
            raise InputError(f"can't write {path}: {error.strerror}.") from None


def read_clicks(path: Path) -> Clicks:
    try:
        return Clicks.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except ValidationError as error:
        raise invalid(path, error) from None
