"""The site as shapes on the map: vehicles, trails, cameras, and who sees whom."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.colours import vehicle_colour
from reid_ros.core.arrays import Floats
from reid_ros.drawing.captions import short_id
from reid_ros.drawing.footprint import footprint
from reid_ros.drawing.trails import Trails
from reid_ros.fusion.moment import Moment

_WHITE, _RED = (255, 255, 255), (240, 70, 70)
_TEXT_SIZE = (0.0, 0.0, 1.4)
_RECENTRE_M = 25.0


@dataclass(frozen=True)
class Shape:
    kind: Literal["box", "text", "path", "segments"]
    layer: str
    key: int
    """Unique within its layer."""
    points: Floats
    """(N, 3) in the map. A box and a text have one, their middle."""
    size: tuple[float, ...]
    """A box's length, width and height. A line has only the first, and a text only the last."""
    rgb: tuple[int, int, int]
    opacity: float = 1.0
    heading: float = 0.0
    text: str = ""


class Overview:
    def __init__(self) -> None:
        self.centre: Floats | None = None
        """(3,) a point on the ground in the middle of what is seen. It moves seldom."""
        self._trails = Trails()

    def shapes(self, moment: Moment, geometries: Mapping[str, CameraGeometry]) -> list[Shape]:
        """Everything that shows at this moment. Moments must come in their order."""
        self._trails.add(moment)
        cameras = {name: geometry for name, geometry in geometries.items() if geometry.calibrated}
        outlines = {name: _at(footprint(g), g.ground_height_m) for name, g in cameras.items()}
        shapes = list(self._vehicles(moment, cameras))
        fixed = [outlines[name] for name in cameras if not cameras[name].carrier]
        self._recentre(fixed or list(outlines.values()), shapes)
        for name, geometry in cameras.items():
            shapes += _camera(name, _eye(geometry), outlines[name], name in moment.cameras)
        if not (shapes and moment.cameras):
            text = "no calibrated camera" if moment.cameras else "no live camera"
            middle = np.zeros((1, 3)) if self.centre is None else self.centre[None]
            shapes.append(Shape("text", "status", 0, middle, (0, 0, 4), _RED, text=text))
        return shapes

    def _recentre(self, outlines: list[Floats], vehicles: list[Shape]) -> None:
        if outlines:
            middle = np.vstack(outlines).mean(axis=0)
            if self.centre is None or np.linalg.norm(middle - self.centre) > _RECENTRE_M:
                self.centre = middle
        elif vehicles and self.centre is None:
            self.centre = vehicles[0].points[0] - (0, 0, vehicles[0].size[2] / 2)

    def _vehicles(self, moment: Moment, cameras: Mapping[str, CameraGeometry]) -> Iterator[Shape]:
        listed, seen = moment.vehicles, moment.observations
        eyes = {i: _eye(cameras[name]) for i, name in enumerate(moment.cameras) if name in cameras}
        for row in np.flatnonzero(np.isfinite(listed.states[:, 0])):
            vehicle_id, size = int(listed.ids[row]), tuple(listed.sizes[row])
            place, ground = listed.states[row, None, :2], listed.ground_heights[row]
            middle, above = _at(place, ground + size[2] / 2), _at(place, ground + size[2] + 1)
            watchers = seen.cameras[seen.vehicle_ids == vehicle_id].tolist()
            opacity = 0.9 if watchers or listed.carries_camera[row] else 0.4
            shape = partial(Shape, key=vehicle_id, rgb=vehicle_colour(vehicle_id), opacity=opacity)
            yield shape("box", "vehicles", points=middle, size=size, heading=listed.headings[row])
            yield shape("text", "ids", points=above, size=_TEXT_SIZE, text=short_id(vehicle_id))
            if len(trail := self._trails.of(vehicle_id)) > 1:
                points = _at(np.vstack([trail, place]), ground + 0.1)
                yield shape("path", "trails", points=points, size=(0.25, 0, 0))
            if ends := [
                end for index in watchers if index in eyes for end in (eyes[index], middle)
            ]:
                yield shape("segments", "sightings", points=np.vstack(ends), size=(0.07, 0, 0))


def _camera(name: str, eye: Floats, outline: Floats, live: bool) -> list[Shape]:
    shape = partial(Shape, key=zlib.crc32(name.encode()), rgb=_WHITE if live else _RED)
    above = _at(eye[:, :2], eye[0, 2] + 1.5)
    return [
        shape("box", "cameras", points=eye, size=(0.7, 0.7, 0.7)),
        shape("text", "camera names", points=above, size=_TEXT_SIZE, text=name),
        shape("path", "footprints", points=outline, size=(0.15, 0, 0), opacity=0.4),
    ]


def _eye(geometry: CameraGeometry) -> Floats:
    return _at(geometry.origin[None, :2], geometry.origin[2] + geometry.ground_height_m)


def _at(places: Floats, z: float) -> Floats:
    return np.column_stack([places, np.full(len(places), z)])
