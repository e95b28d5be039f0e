"""Learns the geometry of fixed cameras that come without any, from the traffic that they see.

Each is laid onto the vehicles that placed cameras follow. If there is no calibrated camera, the
first takes its own rough calibration for the map, and positions are then for fusion's use only.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.homography import ground_homography, lowered
from reid_ros.core.arrays import Floats, Ints
from reid_ros.core.boxes import areas, centres
from reid_ros.core.report import CameraReport
from reid_ros.fusion.autocalibration.registration import Coincidences, register
from reid_ros.fusion.autocalibration.self_calibration import MIDDLE_HEIGHT_M, self_calibrated
from reid_ros.fusion.tracking.outcome import Outcome
from reid_ros.labels import MOTOR_VEHICLES

_SAMPLE_S = 0.15
_SAMPLES = 150
_ATTEMPT_S = 1.0
_MIN_BOXES = 80
_SURE_SCORE = -1.0
_SURELY_REAL = 1.5
# In its own sides per second.
_MOVING = 0.25
# A calibrated camera that has been silent for this many reports of the others is gone.
_SILENT_REPORTS = 200
Likenesses = Callable[[Ints, Ints], Floats]
"""The Siamese scores of pairs of a box and a track's row."""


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


class Placement:
    def __init__(self) -> None:
        self._learnt: dict[str, CameraGeometry] = {}
        self.own_map = False
        """Whether positions are in a map that was made up."""
        self._since_calibrated = _SILENT_REPORTS
        self._notes: dict[str, _Notes] = {}
        self._shunned: set[str] = set()
        self._attempted_s = 0.0

    def placed(
        self, reports: list[CameraReport], shunned: set[str]
    ) -> tuple[list[CameraReport], bool]:
        """The reports with what has been learnt, and whether a real map has just replaced ours.

        The `shunned` cameras get no place.
        """
        self._shunned = shunned
        given_map = [r.geometry for r in reports if r.geometry.calibrated]
        self._since_calibrated = 0 if given_map else self._since_calibrated + len(reports)
        # A vehicle will drive off again, so it doesn't take from the poles what they have learnt.
        if replaced := self.own_map and any(not geometry.carrier for geometry in given_map):
            self._learnt, self.own_map = {}, False
        placed = []
        for report in reports:
            given, learnt = report.geometry, self._learnt.get(report.camera)
            if not self._wants_place(report):
                self._learnt.pop(report.camera, None)
                self._notes.pop(report.camera, None)
                if self.own_map:
                    report = replace(report, geometry=given.uncalibrated())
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

    def reset(self) -> None:
        """Forgets the tracks, and keeps what they taught."""
        self._notes.clear()

    def watch(self, outcome: Outcome, likenesses: Likenesses, now_s: float) -> None:
        for index, source in enumerate(outcome.seen.sources):
            if self._wants_place(source.report):
                self._note(outcome, index, likenesses, now_s)
        if self._notes and abs(now_s - self._attempted_s) >= _ATTEMPT_S / len(self._notes):
            self._attempted_s = now_s
            self._attempt()

    def _wants_place(self, report: CameraReport) -> bool:
        geometry = report.geometry
        return not (geometry.calibrated or geometry.carrier or report.camera in self._shunned)

    def _note(self, outcome: Outcome, index: int, likenesses: Likenesses, now_s: float) -> None:
        report, first = outcome.seen.sources[index].report, outcome.seen.bounds[index]
        seen = outcome.seen.boxes[first : outcome.seen.bounds[index + 1]]
        notes = self._notes.setdefault(
            report.camera, _Notes((report.geometry.width, report.geometry.height))
        )
        dt = now_s - notes.sampled_s
        if dt < _SAMPLE_S:
            return
        boxes, serials = report.detections.boxes, seen["tracklet"].tolist()
        middles = centres(boxes)
        before = [
            notes.middles.get(serial, middle)
            for serial, middle in zip(serials, middles, strict=True)
        ]
        steps = middles - np.reshape(before, (-1, 2))
        notes.sampled_s, notes.middles = now_s, dict(zip(serials, middles, strict=True))
        good = np.hypot(*steps.T) > _MOVING * min(dt, 1) * np.sqrt(areas(boxes))
        good &= (seen["log_odds"] > _SURE_SCORE) & ~report.truncated.any(axis=1)
        # A camera's height is worked out from how large its traffic looks.
        good &= np.isin(report.detections.labels, MOTOR_VEHICLES)
        if not good.any():
            return
        notes.boxes.append(np.hstack([boxes, steps])[good])

        tracks = outcome.tracks
        followed = tracks["moved"] & (tracks["existence"] > _SURELY_REAL)
        followed &= tracks["located"] & (now_s - tracks["placed_s"] < _SAMPLE_S + min(dt, 1))
        ours, theirs = np.nonzero(good[:, None] & followed)
        states, lags = tracks["state"][theirs], seen["time_s"][ours, None] - now_s
        if len(ours):
            notes.coincidences.append(
                Coincidences(
                    sightings=notes.sightings + ours,
                    tracks=seen["local_id"][ours],
                    vehicles=tracks["serial"][theirs],
                    pixels=middles[ours],
                    places=states[:, :2] + lags * states[:, 2:],
                    likenesses=likenesses(first + ours, outcome.rows[theirs]),
                )
            )
        notes.sightings += len(boxes)

    def _attempt(self) -> None:
        """One camera at a time, in turn, so that no list waits for all of them."""
        if self._since_calibrated >= _SILENT_REPORTS and not self._learnt:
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
            on_ground = lowered(homography, *notes.size, MIDDLE_HEIGHT_M)
            self._learnt[name] = CameraGeometry(*notes.size, homography=on_ground)
            del self._notes[name]
