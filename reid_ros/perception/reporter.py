"""Turns cameras' boxes into their reports."""

from collections import Counter, defaultdict

import cv2
import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Bools, Floats
from reid_ros.core.boxes import centres, corners
from reid_ros.core.report import EVEN_SCORE, CameraReport, Descriptors, Detections
from reid_ros.labels import UNKNOWN_VIEWPOINT
from reid_ros.perception.image_tracker import ImageTracker
from reid_ros.settings import PerceptionSettings

_BORDER_SHARE = 0.004


def outside_ignored(geometry: CameraGeometry, boxes: Floats) -> Bools:
    outside = np.ones(len(boxes), bool)
    for polygon in geometry.ignore:
        outline = polygon.astype(np.float32)
        outside &= np.array(
            [cv2.pointPolygonTest(outline, xy, False) < 0 for xy in centres(boxes)], bool
        )
    return outside


class Reporter:
    def __init__(self, settings: PerceptionSettings, run_id: int = 0) -> None:
        self._settings = settings
        self.trackers = defaultdict[str, ImageTracker](
            lambda: ImageTracker(self._settings.track_timeout_s)
        )
        self._run_id = run_id
        self._sequences: Counter[str] = Counter()

    def retune(self, settings: PerceptionSettings) -> None:
        self._settings = settings
        for tracker in self.trackers.values():
            tracker.timeout_ns = settings.track_timeout_s * 1e9

    def wanted(self, geometry: CameraGeometry, found: Detections) -> Bools:
        """Which boxes are sure enough, and outside the camera's ignore polygons."""
        return (found.scores >= self._settings.min_score) & outside_ignored(geometry, found.boxes)

    def report(
        self,
        camera: str,
        stamp_ns: int,
        geometry: CameraGeometry,
        found: Detections,
        even_score: float = EVEN_SCORE,
    ) -> CameraReport:
        """A report on the wanted boxes, with tracks and without descriptors."""
        found = found[self.wanted(geometry, found)]
        edges, size = corners(found.boxes), np.array([geometry.width, geometry.height])
        margins = np.hstack([edges[:, :2], size - edges[:, 2:]])
        self._sequences[camera] += 1
        return CameraReport(
            camera=camera,
            stamp_ns=stamp_ns,
            run_id=self._run_id,
            sequence=self._sequences[camera],
            geometry=geometry,
            detections=found,
            even_score=even_score,
            track_ids=self.trackers[camera].update(found, stamp_ns),
            truncated=margins <= _BORDER_SHARE * geometry.width,
            viewpoints=np.full(len(found), UNKNOWN_VIEWPOINT),
            coarse=Descriptors.none(len(found)),
            fine=Descriptors.none(len(found)),
        )
