import random
from dataclasses import replace
from itertools import groupby

import pytest

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.site import Site
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.sources import open_source
from reid_ros.settings import Settings


@pytest.fixture(scope="module")
def frames(boxes_scene):
    site = Site(read_cameras_file(boxes_scene / "cameras.yaml"))
    return list(open_source([boxes_scene / "boxes.csv"], site).frames)


def lists(frames):
    return [
        (
            moment.stamp_ns,
            moment.vehicles.states.tobytes(),
            moment.observations.vehicle_ids.tolist(),
        )
        for moment in Pipeline(Settings(), None).run(frames)
    ]


def test_the_first_half_of_a_recording_gives_the_first_half_of_the_output(frames):
    half = lists(frames[: len(frames) // 2])[:-1]
    assert len(half) > 20
    assert lists(frames)[: len(half)] == half


def test_the_order_of_arrival_within_a_moment_does_not_matter(frames):
    together = [replace(f, stamp_ns=f.stamp_ns - f.stamp_ns % 200_000_000) for f in frames]
    shuffle = random.Random(0).sample
    moments = [list(group) for _, group in groupby(together, lambda frame: frame.stamp_ns)]
    assert lists([f for moment in moments for f in shuffle(moment, len(moment))]) == lists(together)
