from pathlib import Path

import numpy as np
import pytest

from reid_ros.errors import InputError
from training.data.pairs import draw_pairs
from training.data.records import Record


def filmed(vehicles, cameras=("west", "east"), frames=10):
    return [
        Record(f"{camera}{vehicle}{frame}", Path(), str(vehicle), camera, frame * 10**9 + lag)
        for frame in range(frames)
        for lag, camera in enumerate(cameras)
        for vehicle in range(vehicles)
    ]


def draw(records, count, within_s):
    pairs = draw_pairs(records, count, np.random.default_rng(0), 0.25, within_s)
    return pairs.same, [(records[first], records[second]) for first, second in pairs.rows]


def test_pairs_cross_the_cameras_at_one_moment_in_the_given_proportion():
    same, pairs = draw(filmed(6), 200, 0.1)
    assert (len(set(pairs)), same.sum()) == (200, 50)
    assert same.tolist() == [a.identity == b.identity for a, b in pairs]
    assert {(a.camera, b.camera, a.stamp_ns - b.stamp_ns) for a, b in pairs} == {
        ("east", "west", 1)
    }


def test_light_traffic_borrows_negatives_from_other_moments():
    same, pairs = draw(filmed(2), 1000, 0.1)
    together = np.array([abs(a.stamp_ns - b.stamp_ns) == 1 for a, b in pairs])
    assert (len(set(pairs)), same.sum()) == (80, 20)
    assert (together[same].sum(), together[~same].sum()) == (20, 20)


def test_one_camera_gives_no_pairs():
    with pytest.raises(InputError, match="no two cameras show one vehicle"):
        draw(filmed(6, ["west"]), 100, None)
