import numpy as np
import pytest

from reid_ros.cameras.pose import Pose
from reid_ros.cameras.pose_history import PoseHistory

S = 10**9


def driven(*steps):
    """From seconds and metres, in the order received."""
    history = PoseHistory()
    for second, x in steps:
        history.add("map", "car", Pose(np.array([x, 0.0, 0]), np.eye(3)), round(second * S))
    return history


def x_at(history, second):
    return history.pose("car", "map", round(second * S)).translation[0]


def test_one_late_transform_erases_no_newer_one():
    history = driven((1, 0), (3, 2), (4, 3), (5, 9), (2, 1.5))
    assert [x_at(history, second) for second in (2, 4.5, 5)] == pytest.approx([1.5, 6, 9])


def test_a_bag_that_loops_leaves_no_pose_of_its_former_round():
    history = driven(*((second, second) for second in range(1, 10)), (1, 1), (1.1, 1), (1.2, 1))
    assert x_at(history, 2) == pytest.approx(1)


def test_two_senders_of_one_frame_are_noticed_but_a_fast_car_is_not():
    assert driven(*((step / 10, 40 * (step % 2)) for step in range(6))).contested("car", S) == "car"
    assert not driven(*((second, 36 * second) for second in range(6))).contested("car", 5 * S)
