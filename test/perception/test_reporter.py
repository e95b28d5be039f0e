import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.report import Detections
from reid_ros.perception.reporter import Reporter
from reid_ros.settings import PerceptionSettings


def test_ignored_and_weak_boxes_are_left_out_and_cut_ones_marked():
    bonnet = np.array([[200, 400], [500, 400], [500, 480], [200, 480]])
    boxes = np.array([[250, 410, 200, 70], [0, 100, 80, 50], [300, 100, 80, 50]], float)
    found = Detections(boxes, np.array([0.99, 0.9, 0.1]), np.zeros(3, int))
    geometry = CameraGeometry(640, 480, ignore=(bonnet,))
    report = Reporter(PerceptionSettings()).report("front", 1, geometry, found)
    assert report.detections.boxes.tolist() == [[0, 100, 80, 50]]
    assert report.truncated.tolist() == [[True, False, False, False]]
