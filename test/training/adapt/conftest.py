from dataclasses import replace

import numpy as np
import pytest

from reid_ros.cameras.frame import Frame
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.boxes import from_corners
from reid_ros.core.report import Detections
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.boxes_csv import BoxFrame
from reid_ros.settings import Settings
from reid_ros.simulation.placement import looking, pinhole
from training.adapt.teacher import Lesson, Shot

# Three poles round a road along the x axis. Only the first sees the lay-by at y = 40.
POLES = {"a": (0, -25, 9), "b": (-22, 18, 9), "c": (22, 18, 9)}
HULL = np.array(
    [
        (x * length, y * width, z)
        for length, width, z in ((2.2, 0.9, 0), (2.2, 0.9, 0.9), (1.4, 0.75, 1.55))
        for x in (-1, 1)
        for y in (-1, 1)
    ]
)


def geometry_of(camera):
    pose = looking(np.array(POLES[camera], float), np.zeros(3))
    return CameraGeometry(640, 360, pinhole(640, 360, 420), pose)


@pytest.fixture(scope="session")
def box_of():
    def project(camera, x, y):
        pixels = geometry_of(camera).pixels(HULL + np.array([x, y, 0]))
        return from_corners(np.append(pixels.min(0), pixels.max(0))[None])[0]

    return project


@pytest.fixture(scope="session")
def lesson_of(box_of):
    """Two cars pass in 40 steps. `change` edits {name: (box, score)}, what a detector found."""

    def build(change):
        frames, pictures = [], []
        for step in range(40):
            for camera in POLES:
                places = {"first": (step * 1.2 - 12, 0), "second": (step * 1.2 - 34, 3.5)}
                found = {
                    name: (box_of(camera, *place), 0.95)
                    for name, place in places.items()
                    if abs(place[0]) < 12
                }
                pictures.append(np.full((360, 640, 3), 120, np.uint8))
                for (x, y, width, height), _ in found.values():
                    pictures[-1][int(y) : int(y + height), int(x) : int(x + width)] = 20
                change(step, camera, found)
                boxes = np.reshape([box for box, _ in found.values()], (-1, 4))
                scores = np.array([score for _, score in found.values()], float)
                detections = Detections(boxes, scores, np.zeros(len(boxes), int))
                stamp_ns = 10**9 + step * 200_000_000
                frames.append(BoxFrame(camera, stamp_ns, geometry_of(camera), detections))
        pipeline = Pipeline(Settings(), None)
        reports = list(pipeline.reports(frames))
        blank = Shot(None, None, None, None, np.zeros((0, 4)), unrolled=False)
        shots = [
            replace(
                blank,
                frame=Frame(report.camera, report.stamp_ns, arrival_ns, report.geometry, None),
                report=report,
                picture=picture,
                boxes=report.detections.boxes,
            )
            for (arrival_ns, report), picture in zip(reports, pictures, strict=True)
        ]
        return Lesson(shots, list(pipeline.fuse(reports)), set())

    return build
