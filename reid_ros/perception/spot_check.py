"""Checks a site's detector against the large one, since it goes blind when its scene changes."""

import os
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from reid_ros.cameras.frame import Frame
from reid_ros.core.arrays import Bools
from reid_ros.core.boxes import ious
from reid_ros.core.report import CameraReport, Detections, score_at
from reid_ros.errors import InputError
from reid_ros.models.bundle import Model
from reid_ros.models.runtime import ONE_CORE, Device, is_ready
from reid_ros.perception.detector import Detector
from reid_ros.perception.reporter import outside_ignored
from reid_ros.perception.views import Viewer

_SURE_LOG_ODDS = 0.7
_FOUND_IOU = 0.3
# Of the share that it found when it was fitted.
_BLIND_SHARE = 0.6
_MIN_VEHICLES = 6
_REMEMBERED_VEHICLES = 20
_SOONER_IN_DOUBT = 6
# At the lowest priority, a busy machine would leave it holding the interpreter lock for seconds.
_NICENESS = 5
_REMEDY = "Run `reid adapt` on footage of it as it is now, or use the default models."


def found_again(large: Detections, even_score: float, small: CameraReport) -> Bools:
    """For each box that the large detector is sure of, whether the small one has it too."""
    sure = large.scores >= score_at(_SURE_LOG_ODDS, even_score)
    likely = small.detections.boxes[small.detections.scores >= small.even_score]
    found: Bools = ious(large.boxes[sure], likely).max(axis=1, initial=0) > _FOUND_IOU
    return found


@dataclass
class _Tally:
    vehicles: float = 0.0
    found: float = 0.0
    doubted: bool = False
    turn: int = 0


class SpotCheck:
    """`usual` is the share of the large detector's vehicles found in each camera of the site.

    It works on a thread of low priority, and its cameras take turns.
    """

    def __init__(self, usual: dict[str, float], large: Model, device: Device) -> None:
        self._usual, self._model, self._device = usual, large, device
        self._large: tuple[Viewer, Detector] | None = None
        self._tallies: dict[str, _Tally] = {}
        self._warnings: dict[str, str] = {}
        self._seen: set[str] = set()
        self._last_ns: int | None = None
        self._running: Future[None] | None = None
        self._thread = ThreadPoolExecutor(1, "spot_check", _step_back)

    def warnings(self) -> dict[str, str]:
        return dict(self._warnings)

    def offer(self, pairs: Iterable[tuple[Frame, CameraReport]], period_s: float) -> None:
        for frame, report in pairs:
            if frame.camera not in self._tallies:
                self._tallies[frame.camera] = _Tally()
                self._judge(frame.camera)
            if period_s and self._is_due(frame, period_s):
                self._tallies[frame.camera].turn = 1 + max(t.turn for t in self._tallies.values())
                self._last_ns, self._seen = frame.arrival_ns, set()
                self._running = self._thread.submit(self._check, frame, report)

    def finish(self) -> None:
        """Waits for the check in hand."""
        if self._running:
            self._running.result()

    def _is_due(self, frame: Frame, period_s: float) -> bool:
        self._seen.add(frame.camera)
        if self._running and not self._running.done():
            return False
        self.finish()
        if self._last_ns is None:
            return True
        waited_s = abs(frame.arrival_ns - self._last_ns) / 1e9
        if self._tallies[frame.camera].doubted and waited_s >= period_s / _SOONER_IN_DOUBT:
            return True
        # A camera that died before its turn is passed over after a second period.
        next_up = min(sorted(self._seen), key=lambda name: self._tallies[name].turn)
        return waited_s >= period_s * (1 if frame.camera == next_up else 2)

    def _check(self, frame: Frame, report: CameraReport) -> None:
        try:
            viewer, detector = self._large = self._large or self._loaded()
        except InputError as error:
            self._warnings[frame.camera] = f"Its detector can't be checked for blindness: {error}"
            return
        tally, views = self._tallies[frame.camera], viewer.views([frame])
        for view, seen in zip(views, detector.detect(views, detector.even_score), strict=True):
            large, _ = view.in_image(seen)
            large = large[outside_ignored(view.geometry, large.boxes)]
            found = found_again(large, detector.even_score, report)
            kept = max(1 - len(found) / _REMEMBERED_VEHICLES, 0)
            tally.vehicles = kept * tally.vehicles + len(found)
            tally.found = kept * tally.found + int(found.sum())
            missed = bool(found.sum() < self._least(frame.camera) * len(found))
            tally.doubted = missed and not self._is_blind(frame.camera)
        self._judge(frame.camera)

    def _loaded(self) -> tuple[Viewer, Detector]:
        # Converting it would take minutes, gigabytes and the network, from under live nodes.
        if not is_ready(self._model, self._device):
            raise InputError("the large detector is not on this machine. Run `reid fetch`.")
        detector = Detector(self._model, self._device, ONE_CORE)
        return Viewer(detector.size), detector

    def _least(self, camera: str) -> float:
        return _BLIND_SHARE * self._usual.get(camera, 1)

    def _is_blind(self, camera: str) -> bool:
        tally = self._tallies[camera]
        enough = tally.vehicles >= _MIN_VEHICLES
        return enough and tally.found < self._least(camera) * tally.vehicles

    def _judge(self, camera: str) -> None:
        tally = self._tallies[camera]
        if self._is_blind(camera):
            self._warnings[camera] = (
                f"Its detector is going blind: it finds {tally.found / tally.vehicles:.0%} of the "
                f"vehicles that the large one does. Has the light or the view changed? {_REMEDY}"
            )
        elif camera not in self._usual and tally.vehicles < 2 * _MIN_VEHICLES:
            self._warnings[camera] = f"Its detector was not fitted to this camera. {_REMEDY}"
        else:
            self._warnings.pop(camera, None)


def _step_back() -> None:
    os.nice(_NICENESS)  # On Linux, of this thread alone.
