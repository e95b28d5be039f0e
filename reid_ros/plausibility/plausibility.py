"""Watches every camera, and takes the calibration from those that can't be right."""

from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Floats
from reid_ros.core.boxes import areas, centres
from reid_ros.core.limits import MAX_CAMERAS
from reid_ros.core.report import CameraReport
from reid_ros.plausibility.bridges import bridge_warning
from reid_ros.plausibility.optics import is_above_road, optical_fault, stretch_warning
from reid_ros.plausibility.pace import Pace
from reid_ros.plausibility.road_height import raised, road_height, triangulated
from reid_ros.plausibility.sizes import NO_FIT, Fit, Sample, fit_of
from reid_ros.plausibility.slips import UNITS_M
from reid_ros.plausibility.verdict import MANY_BOXES, ODD, ORDINARY, Verdict, verdict_of
from reid_ros.troubles import Level, Trouble

_BOXES, _BOXES_PER_IMAGE = 72, 12
# A new camera's first reports are all looked at, and from then on one every so often.
_EAGER_REPORTS, _SAMPLE_NS = 6, 1_000_000_000
# Once it has proved sound, the sizes of its boxes are checked at only one look in so many.
_PROVING_LOOKS, _CALM_LOOKS = 12, 5
# A box counts again once it has moved by this share of its side, so that a lamp counts once.
_MOVED = 0.5
# Fusion turns a knocked camera back, and learns a slope, within this time.
_GRACE_NS = 20_000_000_000
# A found height stays unless a new one differs by more. Refinement learns the rest.
_SAME_ROAD_M = 0.5


@dataclass
class _Camera:
    geometry: CameraGeometry
    pace: Pace = field(default_factory=Pace)
    samples: deque[Sample] = field(default_factory=deque)
    fit: Fit = field(default_factory=lambda: NO_FIT)
    """Of the samples' boxes."""
    middles: dict[int, Floats] = field(default_factory=dict)
    """Where each track was when it was last sampled."""
    looks: int = 0
    looked_ns: int = 0
    changed: bool = False
    calm: bool = False
    """Whether it has many boxes of ordinary sizes, and its latest are such too."""
    rise_m: float = 0.0
    verdict: Verdict | None = None
    bridge: str | None = None
    """The warning of one. It stays while the bridge is empty."""
    doubted_ns: int = 0
    withheld: bool = False

    @property
    def road(self) -> str | None:
        """Cameras with the same one share a road height: the poles, or one vehicle's."""
        geometry = self.geometry
        posed = geometry.calibrated and geometry.homography is None
        sought = posed and not (geometry.ground_height_m or optical_fault(geometry))
        return geometry.carrier if sought else None


class Plausibility:
    """`agrees` says whether a camera's vehicles are known to match other cameras'."""

    def __init__(self, agrees: Callable[[str], bool] = lambda camera: False) -> None:
        self._cameras: dict[str, _Camera] = {}
        self.former_errors = deque[Trouble](maxlen=MAX_CAMERAS)
        """Of cameras that have left. One with stamps in another unit leaves at once."""
        self.foreseen: set[str] = set()
        """Cameras that are known to prove implausible, and so are withheld already."""
        self._agrees = agrees
        self._common: set[str] = set()

    def forget(self, name: str) -> None:
        self.former_errors += (each for each in self.troubles(name) if each.level == Level.ERROR)
        self._cameras.pop(name, None)

    def observe(self, report: CameraReport) -> None:
        geometry = report.geometry
        if report.camera not in self._cameras:
            self._cameras[report.camera] = _Camera(geometry)
        camera = self._cameras[report.camera]
        camera.pace.add(report)
        if geometry.calibrated and not camera.geometry.calibrated:
            camera.samples, camera.fit, camera.middles, camera.looks = deque(), NO_FIT, {}, 0
        elif camera.geometry.calibrated and not geometry.calibrated:
            return  # A gap in its poses says nothing about them.
        if camera.looks < _EAGER_REPORTS or abs(report.stamp_ns - camera.looked_ns) >= _SAMPLE_NS:
            camera.pace.sample()
            doubted = camera.withheld or camera.verdict or camera.pace.fault()
            camera.changed |= not camera.looks or not is_above_road(geometry)
            camera.changed |= bool(doubted or optical_fault(geometry))
            camera.geometry, camera.looked_ns = geometry, report.stamp_ns
            camera.looks += camera.looks == 0 or len(report.detections) > 0
            trusted = camera.calm and camera.looks > _PROVING_LOOKS and not camera.changed
            if not (trusted and camera.looks % _CALM_LOOKS):
                _sample(camera, report)

    def screened(self, reports: list[CameraReport]) -> list[CameraReport]:
        """With the road's height where that was found, and uncalibrated if they are withheld."""
        self._judge()
        return [self._screened(report) for report in reports]

    def withheld(self) -> set[str]:
        return self.foreseen | {name for name, camera in self._cameras.items() if camera.withheld}

    def refuted(self) -> set[str]:
        """The cameras that have an error, or left with one."""
        present = [trouble for name in self._cameras for trouble in self.troubles(name)]
        return {
            each.camera for each in (*present, *self.former_errors) if each.level == Level.ERROR
        }

    @property
    def hopeless(self) -> bool:
        """Whether every calibrated camera is withheld for sure."""
        cameras = [each for each in self._cameras.values() if each.geometry.calibrated]
        verdicts = [each.withheld and self._verdict(each) for each in cameras]
        return bool(verdicts) and all(verdict and verdict.sure for verdict in verdicts)

    def troubles(self, name: str) -> Iterator[Trouble]:
        self._judge()
        if not (camera := self._cameras.get(name)):
            return
        if verdict := self._verdict(camera):
            if camera.withheld or not self._agrees(name):
                level = Level.ERROR if verdict.sure and camera.withheld else Level.WARNING
                outcome = " Until then it gives no positions." * camera.withheld
                yield Trouble(verdict.text + outcome, name, level)
        elif warning := stretch_warning(camera.geometry) or camera.bridge:
            yield Trouble(warning, name)
        if camera.rise_m:
            yield Trouble(
                f"The road's height was found from the traffic, at z = {camera.rise_m:.1f} m."
                + " State ground_height in the cameras file to be exact." * (not camera.road),
                name if camera.road else "",
                Level.NOTE,
            )

    def road_heights_m(self) -> dict[str, float]:
        """The z of each camera's road, where that was found and not given."""
        return {name: camera.rise_m for name, camera in self._cameras.items() if camera.rise_m}

    def height_m(self, name: str) -> float | None:
        """Over the road."""
        camera = self._cameras.get(name)
        if not (camera and camera.geometry.calibrated):
            return None
        return float(camera.geometry.origin[2]) - camera.rise_m

    def _screened(self, report: CameraReport) -> CameraReport:
        camera = self._cameras.get(report.camera)
        if report.camera in self.foreseen or (camera and camera.withheld):
            return replace(report, geometry=report.geometry.uncalibrated())
        if camera and camera.rise_m:
            return replace(report, geometry=_raised(report.geometry, camera.rise_m))
        return report

    def _verdict(self, camera: _Camera) -> Verdict | None:
        return Verdict(fault) if (fault := camera.pace.fault()) else camera.verdict

    def _judge(self) -> None:
        changed = {name: camera for name, camera in self._cameras.items() if camera.changed}
        odd = (camera for camera in changed.values() if camera.rise_m or camera.fit.fair <= ODD)
        for road in {camera.road for camera in odd} - {None}:
            changed |= self._find_road({n: c for n, c in self._cameras.items() if c.road == road})
        for name in changed:
            self._judge_camera(name)
        # One camera may happen to look possible despite the slip that all of its site's have.
        if changed and (common := self._common_slips()) != self._common:
            self._common = common
            for name in self._cameras:
                self._judge_camera(name)

    def _judge_camera(self, name: str) -> None:
        camera = self._cameras[name]
        rise_m, before = camera.rise_m, camera.verdict
        samples = [replace(s, geometry=_raised(s.geometry, rise_m)) for s in camera.samples]
        geometry, fit = _raised(camera.geometry, rise_m), raised(camera.fit, rise_m)
        camera.verdict = verdict_of(geometry, samples, fit, self._common)
        if camera.verdict or fit.fair <= ODD:
            camera.bridge = None
        else:
            camera.bridge = camera.bridge or bridge_warning(samples, fit)
        camera.doubted_ns = camera.doubted_ns if before else camera.looked_ns
        camera.changed = False
        verdict = self._verdict(camera)
        camera.withheld = verdict is not None and not self._excused(name, verdict)

    def _common_slips(self) -> set[str]:
        verdicts = (each.verdict for each in self._cameras.values())
        found = Counter(verdict.slip for verdict in verdicts if verdict and verdict.sure)
        return {slip for slip, count in found.items() if slip and 2 * count >= len(self._cameras)}

    def _find_road(self, cameras: dict[str, _Camera]) -> dict[str, _Camera]:
        """Returns those whose road has changed."""
        fits = [camera.fit for camera in cameras.values()]
        was_m = next((camera.rise_m for camera in cameras.values() if camera.rise_m), 0.0)
        fit = Fit.joined(*fits)
        if was_m and len(fit) > _BOXES and raised(fit, was_m).fair > ORDINARY:
            rise_m = was_m
        elif (found_m := road_height(fits)) is None:
            rise_m = was_m if fit.loose < raised(fit, was_m).loose else 0.0
        else:
            shared_m = triangulated([camera.samples for camera in cameras.values()], found_m)
            rise_m = shared_m or (0.0 if any(map(_has_slip, cameras.values())) else found_m)
            rise_m = was_m if was_m and abs(rise_m - was_m) < _SAME_ROAD_M else rise_m
        if not all(is_above_road(_raised(each.geometry, rise_m)) for each in cameras.values()):
            rise_m = 0.0
        changed = {name: camera for name, camera in cameras.items() if camera.rise_m != rise_m}
        for camera in changed.values():
            camera.rise_m = rise_m
        return changed

    def _excused(self, name: str, verdict: Verdict) -> bool:
        camera = self._cameras[name]
        company = sum(each.geometry.calibrated for each in self._cameras.values()) > 1
        early = camera.looked_ns - camera.doubted_ns < _GRACE_NS
        return verdict.tilted and company and (early or self._agrees(name))


def _sample(camera: _Camera, report: CameraReport) -> None:
    """Keeps the sure boxes that are new, or have moved."""
    found, ids = report.detections, report.track_ids.tolist()
    if not ids:
        return
    middles = centres(found.boxes)
    before = np.array([camera.middles.get(track, (np.inf, np.inf)) for track in ids])
    fresh = np.hypot(*(middles - before).T) > _MOVED * np.sqrt(areas(found.boxes))
    rows = np.flatnonzero(fresh & (found.scores >= report.even_score))[:_BOXES_PER_IMAGE]
    before[rows] = middles[rows]
    camera.middles = dict(zip(ids, before, strict=True))
    if len(rows):
        time_s, tracklets = report.stamp_ns / 1e9, tuple(report.track_ids[rows].tolist())
        sample = Sample(report.geometry, found.boxes[rows], found.labels[rows], time_s, tracklets)
        camera.samples.append(sample)
        latest = fit_of(sample)
        camera.fit, camera.changed = Fit.joined(camera.fit, latest), True
        ordinary = raised(latest, camera.rise_m).fair > ORDINARY
        camera.calm = ordinary and len(camera.fit) >= MANY_BOXES
    while len(camera.fit) > _BOXES:
        camera.fit = camera.fit[np.arange(len(camera.samples.popleft().boxes), len(camera.fit))]


def _has_slip(camera: _Camera) -> bool:
    """Whether a slip explains its sizes too. `road_height` has ruled out the units."""
    verdict = verdict_of(camera.geometry, camera.samples, camera.fit)
    return bool(verdict and verdict.slip and not any(unit in verdict.slip for unit in UNITS_M))


def _raised(geometry: CameraGeometry, rise_m: float) -> CameraGeometry:
    return replace(geometry, ground_height_m=rise_m) if rise_m else geometry
