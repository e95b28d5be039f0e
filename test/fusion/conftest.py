from dataclasses import replace
from itertools import product

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.lens import Lens
from reid_ros.cameras.pose import Pose
from reid_ros.core.report import Detections
from reid_ros.fusion.fusion import Fusion
from reid_ros.fusion.troubles import event_counts, troubles_of
from reid_ros.perception.reporter import Reporter
from reid_ros.settings import FusionSettings, PerceptionSettings

K = np.array([[700.0, 0, 640], [0, 700, 360], [0, 0, 1]])
SIGNS = np.array(list(product((-1, 1), (-1, 1), (0, 1))))
# A body with a cabin on it, 4.6 m long and heading east.
CAR = np.vstack([SIGNS * (2.3, 0.9, 0.9), SIGNS * (1.3, 0.75, 1.5)])
START_NS = 1_700_000_000 * 10**9


class Road:
    """Poles around the origin, whose boxes OpenCV projects, and a fusion that hears them."""

    def __init__(self, cameras=("south", "north"), shift=(0, 0), models=None, **settings):
        self.fusion = Fusion.of(FusionSettings(**settings), models)
        self.reporter = Reporter(PerceptionSettings())
        self.moments, self.frame = [], 0
        self.poses = {}
        for name in cameras:
            turn = {"south": 0, "east": 90, "north": 180, "west": 270}[name]
            facing = Rotation.from_euler("z", turn, degrees=True)
            rotation = (facing * Rotation.from_euler("x", -108, degrees=True)).as_matrix()
            self.poses[name] = Pose(facing.apply([0, -30, 9]), rotation)
        self.geometries = {
            name: CameraGeometry(
                1280, 720, Lens(K), replace(pose, translation=np.add(pose.translation, (*shift, 0)))
            )
            for name, pose in self.poses.items()
        }

    @property
    def now_ns(self):
        return START_NS + self.frame * 100_000_000

    def boxes(self, camera, places):
        inverse = self.poses[camera].inverse()
        turn = cv2.Rodrigues(inverse.rotation)[0]
        outlines = [
            cv2.projectPoints(np.add(CAR, (*place, 0)[:3]), turn, inverse.translation, K, None)[0][
                :, 0
            ]
            for place in places
        ]
        return np.array([[*o.min(0), *np.ptp(o, axis=0)] for o in outlines]).reshape(-1, 4)

    def report(self, camera, places, score=0.99):
        count = len(places)
        found = Detections(self.boxes(camera, places), np.full(count, score), np.zeros(count, int))
        return self.reporter.report(camera, self.now_ns, self.geometries[camera], found)

    def send(self, reports):
        """Lets a tenth of a second pass, and returns the newest list."""
        for report in reports:
            self.fusion.add(report, self.now_ns)
        self.moments += self.fusion.advance(self.now_ns, flush=True)
        self.frame += 1
        return self.moments[-1]

    def circle(self, seconds, alter=lambda report: report):
        """Three cars go round, each at its own radius and speed, and change lanes as they do."""
        for _ in range(round(10 * seconds)):
            places = self.circling()
            moment = self.send([alter(self.report(name, places)) for name in self.poses])
        return moment

    def circling(self, ago_s=0.0):
        time = self.frame / 10 - ago_s
        turns = np.array([0, 2, 4]) + time * np.array([0.6, 0.5, -0.55])
        radii = np.array([5, 9, 13]) + np.sin(time * np.array([0.9, 1.1, 0.7]))
        return np.column_stack([radii * np.cos(turns), radii * np.sin(turns)])

    def troubles(self):
        """One in each line."""
        return "\n".join(map(str, troubles_of(self.fusion, event_counts(self.fusion))))

    def show(self, places, **only):
        """Every camera sees `places`, but for those that are given their own."""
        return self.send([self.report(name, only.get(name, places)) for name in self.poses])


@pytest.fixture
def make_road():
    return Road
