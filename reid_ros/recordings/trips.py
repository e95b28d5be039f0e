"""Writes one row, and one line on the map, for each road user."""

import json
import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from reid_ros.cameras.cameras_file import Origin
from reid_ros.cameras.navigation import degrees_of
from reid_ros.fusion.moment import Moment
from reid_ros.labels import LABELS
from reid_ros.recordings.result_folder import PATHS, TRIPS
from reid_ros.recordings.results import as_cell
from reid_ros.recordings.row_file import RowFile

_HEADER = (
    "vehicle_id,label,start_stamp_ns,end_stamp_ns,duration_s,distance_m,mean_speed,top_speed,"
    "length,width,height,cameras,start_x,start_y,end_x,end_y,"
    "start_latitude,start_longitude,end_latitude,end_longitude"
)
_MAX_POINTS = 2000


@dataclass
class _Trip:
    start_ns: int
    end_ns: int = 0
    label: int = 0
    size: list[float] = field(default_factory=list)
    cameras: set[str] = field(default_factory=set)
    points: list[tuple[float, float]] = field(default_factory=list)
    """The last one is the latest place. The others are `spacing_m` apart."""
    spacing_m: float = 1.0
    distance_m: float = 0.0
    top_speed: float = 0.0

    def pass_through(self, x: float, y: float, speed: float) -> None:
        self.top_speed, self.points[-1:] = (
            max(self.top_speed, speed),
            [(x, y)] * (1 if self.points else 2),
        )
        if (step_m := math.dist(*self.points[-2:])) >= self.spacing_m:
            self.distance_m += step_m
            self.points.append((x, y))
        if len(self.points) > _MAX_POINTS:
            self.points[:-2], self.spacing_m = self.points[:-2:2], 2 * self.spacing_m


class TripWriter:
    """A trip has ended once its id has been missing for `patience_s`."""

    def __init__(self, folder: Path, origin: Origin | None, patience_s: float) -> None:
        self._origin, self._patience_ns = origin, patience_s * 1e9
        self._open: dict[int, _Trip] = {}
        self._swept_ns = self.count = 0
        self._rows = RowFile(folder / TRIPS)
        self._rows.write([_HEADER.split(",")])
        self._paths = (folder / PATHS).open("w", encoding="utf-8") if origin else None
        if self._paths:
            self._paths.write('{"type": "FeatureCollection", "features": [')

    def write(self, moment: Moment) -> None:
        listed, seen, now_ns = moment.vehicles, moment.observations, moment.stamp_ns
        for id_, label, size, (x, y, vx, vy) in zip(
            *(each.tolist() for each in (listed.ids, listed.labels, listed.sizes, listed.states)),
            strict=True,
        ):
            trip = self._open.get(id_) or self._open.setdefault(id_, _Trip(now_ns))
            trip.end_ns, trip.label, trip.size = now_ns, label, size
            if not math.isnan(x):
                trip.pass_through(x, y, math.hypot(vx, vy))
        for id_, camera in zip(seen.vehicle_ids.tolist(), seen.cameras.tolist(), strict=True):
            self._open[id_].cameras.add(moment.cameras[camera])
        if abs(now_ns - self._swept_ns) > self._patience_ns:
            self._swept_ns = now_ns
            self._end(
                [
                    i
                    for i, trip in self._open.items()
                    if abs(now_ns - trip.end_ns) > self._patience_ns
                ]
            )

    def close(self) -> None:
        self._end(list(self._open))
        self._rows.close()
        if self._paths:
            self._paths.write("\n]}\n")
            self._paths.close()

    def _end(self, ids: list[int]) -> None:
        for id_ in sorted(ids):
            trip = self._open.pop(id_)
            seconds, label = (trip.end_ns - trip.start_ns) / 1e9, LABELS[trip.label]
            travel, ends, degrees = [""] * 6, [""] * 4, np.zeros((0, 2))
            if trip.points:
                metres = trip.distance_m + math.dist(*trip.points[-2:])
                travel = np.round(
                    [
                        metres,
                        metres / seconds if seconds else trip.top_speed,
                        trip.top_speed,
                        *trip.size,
                    ],
                    2,
                ).tolist()
                ends = np.round([*trip.points[0], *trip.points[-1]], 2).tolist()
                if self._origin:
                    degrees = degrees_of(np.array(trip.points), self._origin)
            places = degrees[[0, -1]].ravel().tolist() if len(degrees) else [""] * 4
            cameras = as_cell(" ".join(sorted(trip.cameras)))
            self._rows.write(
                [
                    [
                        id_,
                        label,
                        trip.start_ns,
                        trip.end_ns,
                        round(seconds, 3),
                        *travel,
                        cameras,
                        *ends,
                        *places,
                    ]
                ]
            )
            if self._paths:
                line = (
                    {"type": "LineString", "coordinates": degrees[:, ::-1].tolist()}
                    if len(degrees)
                    else None
                )
                about = {
                    "vehicle_id": id_,
                    "label": label,
                    "start_s": trip.start_ns / 1e9,
                    "end_s": trip.end_ns / 1e9,
                }
                feature = {"type": "Feature", "id": id_, "properties": about, "geometry": line}
                self._paths.write(f"{',' * bool(self.count)}\n{json.dumps(feature)}")
            self.count += 1
