"""Learns the geometry of fixed cameras that come without any, from the traffic that they see.

Each is laid onto the vehicles that placed cameras follow. If there is no calibrated camera, the
first takes its own rough calibration for the map, and positions are then for fusion's use only.
"""

import logging
from collections import deque
from dataclasses import dataclass, field, replace

import numpy as np

from reid_ros.arrays import Floats, Ints
from reid_ros.boxes import areas, centres
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.homography import ground_homography, lowered
from reid_ros.fusion.intake import Sightings
from reid_ros.fusion.links import Links
from reid_ros.fusion.registration import Coincidences, register
from reid_ros.fusion.self_calibration import MIDDLE_HEIGHT_M, self_calibrated
from reid_ros.fusion.world import World
from reid_ros.labels import MOTOR_VEHICLES
from reid_ros.report import CameraReport

_SAMPLE_S = 0.15
_SAMPLES = 150
_ATTEMPT_S = 1.0
_MIN_BOXES = 80
_SURE_SCORE = -1.0
_SURELY_REAL = 1.5
# In its own sides per second.
_MOVING = 0.25
_log = logging.getLogger(__name__)


@dataclass
class _Notes:
    size: tuple[int, int]
    sampled_s: float = -np.inf
    sightings: int = 0
    middles: dict[int, Floats] = field(default_factory=dict)
    boxes: deque[Floats] = field(default_factory=lambda: deque(maxlen=_SAMPLES))
    """(N, 6) whole boxes of moving vehicles, and the pixels that each has moved."""
    coincidences: deque[Coincidences] = field(default_factory=lambda: deque(maxlen=_SAMPLES))

    def rough(self) -> CameraGeometry | None:
        rows = np.concatenate([np.zeros((0, 6)), *self.boxes])
        return (
            self_calibrated(rows[:, :4], rows[:, 4:], *self.size)
            if len(rows) >= _MIN_BOXES
            else None
        )


class Survey:
    def __init__(self) -> None:
        self._learnt: dict[str, CameraGeometry] = {}
        self.own_map = False
        """Whether positions are in a map that the survey made up."""
        self._calibrated = False
        self._notes: dict[str, _Notes] = {}
        self._attempted_s = 0.0

    def placed(self, reports: list[CameraReport]) -> tuple[list[CameraReport], bool]:
        """The reports with what has been learnt, and whether a real map has just replaced ours."""
        self._calibrated |= any(report.geometry.calibrated for report in reports)
        if replaced := self._calibrated and self.own_map:
            self._learnt, self.own_map = {}, False
        placed = []
        for report in reports:
            given, learnt = report.geometry, self._learnt.get(report.camera)
            if given.calibrated or given.carrier:
                self._learnt.pop(report.camera, None)
                self._notes.pop(report.camera, None)
            elif learnt:
                learnt = learnt.resized(given.width, given.height)
                report = replace(
                    report, geometry=replace(learnt, clock_offset_s=given.clock_offset_s)
                )
            placed.append(report)
        return placed, replaced

    def homographies(self) -> dict[str, CameraGeometry]:
        """Every view that has been learnt, in the form that a cameras file can hold."""
        found = dict(self._learnt)
        for name, view in self._learnt.items():
            if view.lens and view.pose:
                homography = ground_homography(view.origin, view.lens, view.pose.rotation)
                found[name] = CameraGeometry(view.width, view.height, homography=homography)
        return found

    def unlearn(self, camera: str) -> bool:
        """Drops a learnt homography that has proved wrong. False if there is none."""
        learnt = self._learnt.get(camera)
        if learnt is None or learnt.homography is None:
            return False
        del self._learnt[camera]
        return True

    def start_anew(self) -> None:
        """Forgets the tracks, and keeps what they taught."""
        self._notes.clear()

    def watch(
        self,
        world: World,
        reports: list[CameraReport],
        seen: Sightings,
        links: Links,
        likenesses: Floats,
    ) -> None:
        for report, part in zip(reports, seen.parts, strict=True):
            if not (report.geometry.calibrated or report.geometry.carrier):
                self._note(world, report, seen.tracks[part], links, likenesses)
        if self._notes and abs(world.now_s - self._attempted_s) >= _ATTEMPT_S / len(self._notes):
            self._attempted_s = world.now_s
            self._attempt()

    def _note(
        self, world: World, report: CameraReport, rows: Ints, links: Links, likenesses: Floats
    ) -> None:
        tracks, vehicles = world.tracks, world.vehicles
        notes = self._notes.setdefault(
            report.camera, _Notes((report.geometry.width, report.geometry.height))
        )
        dt = world.now_s - notes.sampled_s
        if dt < _SAMPLE_S:
            return
        boxes, serials = report.detections.boxes, tracks.serials[rows].tolist()
        middles = centres(boxes)
        before = [
            notes.middles.get(serial, middle)
            for serial, middle in zip(serials, middles, strict=True)
        ]
        steps = middles - np.reshape(before, (-1, 2))
        notes.sampled_s, notes.middles = world.now_s, dict(zip(serials, middles, strict=True))
        good = np.hypot(*steps.T) > _MOVING * min(dt, 1) * np.sqrt(areas(boxes))
        good &= (tracks.scores[rows] > _SURE_SCORE) & ~report.truncated.any(axis=1)
        # A camera's height is worked out from how large its traffic looks.
        good &= np.isin(report.detections.labels, MOTOR_VEHICLES)
        if not good.any():
            return
        notes.boxes.append(np.hstack([boxes, steps])[good])

        box_of = np.full(len(tracks), -1)
        box_of[rows[good]] = np.flatnonzero(good)
        followed = np.bincount(tracks.owners, tracks.current & tracks.located, len(vehicles)) > 0
        followed &= vehicles.moved & (vehicles.existence > _SURELY_REAL)
        chosen = (box_of[links.tracks] >= 0) & followed[links.vehicles]
        ours, theirs = links.tracks[chosen], links.vehicles[chosen]
        states, lags = vehicles.states[theirs], tracks.last_s[ours, None] - world.now_s
        if len(ours):
            notes.coincidences.append(
                Coincidences(
                    sightings=notes.sightings + box_of[ours],
                    tracks=tracks.serials[ours],
                    vehicles=vehicles.serials[theirs],
                    pixels=middles[box_of[ours]],
                    places=states[:, :2] + lags * states[:, 2:],
                    likenesses=likenesses[chosen],
                )
            )
        notes.sightings += len(boxes)

    def _attempt(self) -> None:
        """One camera at a time, in turn, so that no list waits for all of them."""
        if not (self._calibrated or self._learnt):
            name = max(self._notes, key=lambda name: sum(map(len, self._notes[name].boxes)))
            if rough := self._notes[name].rough():
                self._learnt[name], self.own_map = rough, True
                del self._notes[name]
            return
        name = next(iter(self._notes))
        notes = self._notes[name] = self._notes.pop(name)
        if not notes.coincidences or not (rough := notes.rough()):
            return
        seen = Coincidences.joined(*notes.coincidences)
        places = rough.ground_points(seen.pixels, MIDDLE_HEIGHT_M)
        below_horizon = ~np.isnan(places[:, 0])
        homography = (
            register(seen[below_horizon], places[below_horizon]) if below_horizon.any() else None
        )
        if homography is not None:
            _log.info("%s: learnt how its view lies to the others'.", name)
            on_ground = lowered(homography, *notes.size, MIDDLE_HEIGHT_M)
            self._learnt[name] = CameraGeometry(*notes.size, homography=on_ground)
            del self._notes[name]
