"""Finds that a fixed camera was knocked further than refinement can follow, and turns it back.

Each of its boxes votes, with each road user that the other cameras see at the same apparent size,
for the pan and the tilt that would lay one onto the other. A knock gives one sharp peak.
"""

from collections import deque
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Floats
from reid_ros.core.report import CameraReport
from reid_ros.fusion.tracking.outcome import Outcome

_SAMPLE_S, _SAMPLES = 0.3, 10
_AGREEING_SHARE = 0.4
_MAX_BOXES = 12
_SIZE_RATIO = 1.35
_MOST_RAD, _LEAST_RAD, _PEAK_RAD = np.radians([15, 1.2, 0.8])
_MIN_BOXES, _MIN_ROAD_USERS, _EXPLAINED, _CLEAR_LEAD = 12, 3, 0.65, 2.0


@dataclass
class _Camera:
    given: Floats
    """The rotation that its reports state."""
    turn: Floats | None = None
    """What the optical frame is turned by."""
    cached: tuple[CameraGeometry, CameraGeometry] | None = None
    sampled_s: float = -np.inf
    boxes: int = 0
    samples: deque[tuple[int, Floats]] = field(default_factory=lambda: deque(maxlen=_SAMPLES))
    """Each has its number of boxes, and their votes: pan, tilt, the box and the road user."""


class Reorientation:
    def __init__(self) -> None:
        self._cameras: dict[str, _Camera] = {}

    def reset(self) -> None:
        for camera in self._cameras.values():
            camera.sampled_s = -np.inf
            camera.samples.clear()

    def remove(self, name: str) -> None:
        self._cameras.pop(name, None)

    def turned(self, reports: list[CameraReport]) -> list[CameraReport]:
        return [self._turned(report) for report in reports]

    def watch(self, outcome: Outcome, now_s: float) -> tuple[str, float] | None:
        """The camera that has just been turned back, if one has, and by how many degrees in all."""
        for index, source in enumerate(outcome.seen.sources if len(self._cameras) > 1 else ()):
            name = source.report.camera
            if not (camera := self._cameras.get(name)) or now_s - camera.sampled_s < _SAMPLE_S:
                continue
            camera.sampled_s = now_s
            part = slice(*outcome.seen.bounds[index : index + 2].tolist())
            shared = outcome.verdicts["agrees"][part]
            if np.count_nonzero(shared) > _AGREEING_SHARE * len(shared):
                camera.samples.clear()
            elif len(shared):
                count, votes = _votes(outcome, part, source.report.geometry, now_s)
                votes[:, 2] += camera.boxes
                camera.boxes += len(shared)
                camera.samples.append((count, votes))
                if (peak := _peak(camera.samples)) is not None:
                    return name, self._turn(name, camera, peak)
        return None

    def _turned(self, report: CameraReport) -> CameraReport:
        given, camera = report.geometry, self._cameras.get(report.camera)
        if given.carrier or given.homography is not None or not (given.pose and given.lens):
            self.remove(report.camera)
            return report
        rotation = given.pose.rotation
        if not camera or (
            camera.given is not rotation and np.abs(camera.given - rotation).max() > 1e-3
        ):
            # It has been calibrated anew.
            camera = self._cameras[report.camera] = _Camera(rotation)
        if camera.turn is None:
            return report
        if not camera.cached or camera.cached[0] is not given:
            camera.cached = (
                given,
                replace(given, pose=replace(given.pose, rotation=rotation @ camera.turn)),
            )
        return replace(report, geometry=camera.cached[1])

    def _turn(self, name: str, camera: _Camera, peak: Floats) -> float:
        step = Rotation.from_rotvec([peak[0], peak[1], 0])
        total = step if camera.turn is None else Rotation.from_matrix(camera.turn) * step
        camera.turn, camera.cached = total.as_matrix(), None
        for each in self._cameras.values():
            each.samples.clear()
        return float(np.degrees(total.magnitude()))


def _votes(
    outcome: Outcome, part: slice, geometry: CameraGeometry, now_s: float
) -> tuple[int, Floats]:
    assert geometry.pose
    lines, verdicts = outcome.seen.lines[part], outcome.verdicts[part]
    whole = np.flatnonzero(
        (lines["cuts"].max(axis=1) < 1) & (outcome.seen.boxes["log_odds"][part] > 0)
    )
    whole = whole[np.argsort(-lines["spread"][whole])[:_MAX_BOXES]]
    tracks = outcome.tracks
    ours = np.isin(tracks["serial"], verdicts["serial"])
    theirs = np.flatnonzero(tracks["listed"] & tracks["located"] & (tracks["watchers"] > ours))
    boxes, rows = np.repeat(whole, len(theirs)), np.tile(theirs, len(whole))
    states, heights = tracks["state"][rows], outcome.shapes["size"][rows, 2]
    places = (
        states[:, :2] + (outcome.seen.boxes["time_s"][part][boxes] - now_s)[:, None] * states[:, 2:]
    )
    sights = np.column_stack([places, heights / 2]) - lines["origin"][boxes]
    ranges = np.linalg.norm(sights, axis=1)
    # The turn about the optical frame's x and y that takes the box's middle to the road user's.
    (x, y, z), (u, v, w) = (
        (way @ geometry.pose.rotation).T for way in (lines["middle"][boxes], sights)
    )
    pan = np.arctan2(u, np.hypot(v, w)) - np.arctan2(x, np.hypot(y, z))
    tilt = np.arctan2(y, z) - np.arctan2(v, w)
    sizes = outcome.shapes["size"][rows]
    aspect = np.abs(
        np.sin(outcome.shapes["heading"][rows] - np.arctan2(sights[:, 1], sights[:, 0]))
    )
    wide, deep = (sizes[:, a] * aspect + sizes[:, 1 - a] * np.sqrt(1 - aspect**2) for a in (0, 1))
    drop = np.abs(sights[:, 2]) / ranges
    apparent = 0.92 * (wide + deep * drop + heights * np.sqrt(1 - drop**2)) / ranges
    alike = np.abs(np.log(apparent / lines["spread"][boxes])) < np.log(_SIZE_RATIO)
    votes = np.column_stack([tilt, pan, boxes, tracks["serial"][rows]])
    return len(whole), votes[alike & (np.hypot(pan, tilt) < _MOST_RAD)]


def _peak(samples: deque[tuple[int, Floats]]) -> Floats | None:
    votes = np.concatenate([votes for _, votes in samples])
    # The other cameras may see as few as half of its road users.
    boxes = max(len(np.unique(votes[:, 2])), sum(count for count, _ in samples) / 2)
    if len(votes) < max(_MIN_BOXES, _EXPLAINED * boxes):
        return None
    counts = cKDTree(votes[:, :2]).query_ball_point(votes[:, :2], _PEAK_RAD, return_length=True)
    apart = np.hypot(*(votes[:, :2] - votes[counts.argmax(), :2]).T)
    inside = votes[apart <= _PEAK_RAD]
    peak: Floats = np.median(inside[:, :2], axis=0)
    convincing = (
        len(np.unique(inside[:, 2])) >= max(_MIN_BOXES, _EXPLAINED * boxes)
        and len(np.unique(inside[:, 3])) >= _MIN_ROAD_USERS
        and len(inside) >= _CLEAR_LEAD * counts[apart > 3 * _PEAK_RAD].max(initial=0)
    )
    return peak if convincing and np.hypot(*peak) > _LEAST_RAD else None
