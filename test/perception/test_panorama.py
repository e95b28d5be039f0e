from dataclasses import replace

import cv2
import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.lens import Lens
from reid_ros.cameras.pose import Pose
from reid_ros.core.boxes import ious
from reid_ros.core.report import Detections
from reid_ros.perception.panorama import Panorama, looks_down

LENS = Lens(np.array([[330.0, 0, 640], [0, 330, 480], [0, 0, 1]]), (), "equidistant")
DOWN = CameraGeometry(1280, 960, LENS, Pose(np.array([0, 0, 10.0]), np.diag([1.0, -1, -1])))


def test_only_a_fisheye_that_looks_down_is_unrolled():
    level = Pose(np.array([0, 0, 10.0]), np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]))
    assert looks_down(DOWN)
    assert not looks_down(replace(DOWN, pose=level))
    assert not looks_down(replace(DOWN, lens=replace(LENS, model="plumb_bob")))


def test_what_is_found_in_the_panorama_comes_back_once_in_the_fisheyes_pixels():
    picture = np.zeros((960, 1280, 3), np.uint8)
    # The last lies where the panorama's two rows overlap.
    middles = [(640, 150), (400, 700), (990, 500)]
    for middle in middles:
        cv2.circle(picture, middle, 20, (255, 255, 255), -1)
    panorama = Panorama(DOWN, 1024, 576)
    blobs = cv2.connectedComponentsWithStats(panorama.unrolled(picture)[..., 0] // 128)[2][1:, :4]
    assert len(blobs) == 4
    found, _ = panorama.rolled_up(Detections(blobs.astype(float), np.ones(4), np.zeros(4, int)))
    expected = np.array([(x - 20, y - 20, 41, 41) for x, y in middles], float)
    assert len(found) == 3
    assert ious(expected, found.boxes).max(axis=1).min() > 0.75
