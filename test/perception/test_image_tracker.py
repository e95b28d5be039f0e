import numpy as np

from reid_ros.core.report import Detections
from reid_ros.perception.image_tracker import ImageTracker

FRAME_NS = 200_000_000


def follow(frames, frame_ns=FRAME_NS):
    tracker, ids = ImageTracker(timeout_s=1.0), []
    for index, lefts in enumerate(frames):
        boxes = np.array([[left, 100, 50, 30] for left in lefts], float).reshape(-1, 4)
        found = Detections(boxes, np.full(len(boxes), 0.95), np.zeros(len(boxes), int))
        ids.append(tracker.update(found, index * frame_ns).tolist())
    return ids


def test_a_fast_vehicle_keeps_its_id_though_its_boxes_never_overlap():
    assert follow([[55 * step] for step in range(6)]) == [[1]] * 6


def test_two_vehicles_that_cross_keep_their_ids():
    assert follow([[30 * step, 280 - 30 * step] for step in range(10)]) == [[1, 2]] * 10


def test_an_id_outlasts_a_short_gap_but_not_a_long_one():
    ids = follow([[0], [], [], [0], *[[]] * 6, [0]])
    assert (ids[3], ids[-1]) == ([1], [2])


def test_a_camera_with_one_frame_a_second_still_has_tracks():
    assert follow([[0, 300 + 40 * step] for step in range(5)], frame_ns=10**9) == [[1, 2]] * 5
