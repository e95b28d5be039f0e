import numpy as np

from reid_ros.labels import VIEWPOINTS
from training.data.records import Record
from training.shipped.views import viewpoints_at, views_of


def test_a_track_is_the_recent_past_of_one_vehicle_in_one_camera():
    rows = [("a", "x", 0), ("a", "x", 1), ("a", "x", 3), ("a", "y", 1), ("b", "x", 1)]
    picture = np.zeros((4, 4, 3), np.uint8)
    views = views_of([Record("", picture, name, camera, s * 10**9) for name, camera, s in rows])
    descriptors = np.array([[1], [3], [7], [100], [200]], np.float32)
    assert views.track_means(descriptors, 2.0)[:, 0].tolist() == [1, 2, 5, 100, 200]


def test_bearings_give_viewpoints():
    found = viewpoints_at(np.radians([0, -40, 90, -110, 150, 180]))
    assert [VIEWPOINTS[i] for i in found] == ["front", "front", "side", "side", "back", "back"]
