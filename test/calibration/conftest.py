import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from reid_ros.calibration.fit import GroundPoints


class Pole:
    """A camera that looks north and down at eight spots, which OpenCV projects."""

    position = np.array([2.0, -20, 9])
    turn = Rotation.from_euler("xz", [-112, 5], degrees=True)
    k = np.array([[700.0, 0, 639.5], [0, 700, 359.5], [0, 0, 1]])
    places = np.array(
        [[-5.0, -9], [8, -8], [-12, 2], [12, 4], [1, -2], [-10, 18], [9, 20], [-1, 9]]
    )

    def pixels(self, places, d=(), model="plumb_bob"):
        points = self.turn.inv().apply(np.pad(places, ((0, 0), (0, 1))) - self.position)
        project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
        zero = np.zeros(3)
        return project(points[:, None], zero, zero, self.k, np.array(d, float))[0][:, 0]

    def points(self, places=None, pixels=None):
        places = self.places if places is None else np.array(places, float)
        pixels = self.pixels(places) if pixels is None else pixels
        return GroundPoints([f"point {n + 1}" for n in range(len(places))], pixels, places, 0.05)


@pytest.fixture
def pole():
    return Pole()
