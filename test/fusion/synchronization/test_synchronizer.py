import random
from collections import defaultdict
from types import SimpleNamespace

import pytest

from reid_ros.fusion.synchronization.synchronizer import Synchronizer
from reid_ros.settings import FusionSettings

MS = 1_000_000


def closings(arrivals, until_ms):
    """When each moment closes, and with whom, for {millisecond: cameras}. Capitals are cars."""
    synchronizer, closed = Synchronizer(FusionSettings(deadline_s=0.25, camera_timeout_s=1)), {}
    for now in range(1, until_ms):
        for camera in arrivals.get(now, ""):
            geometry = SimpleNamespace(carrier=camera * camera.isupper())
            synchronizer.add(SimpleNamespace(camera=camera, geometry=geometry), now * MS)
        while moment := synchronizer.pop(now * MS):
            closed[now] = closed.get(now, "") + "".join(report.camera for report in moment.reports)
    return closed


def test_a_moment_closes_as_soon_as_every_live_camera_has_reported():
    assert closings({10: "b", 40: "a", 310: "b", 340: "a"}, 400) == {260: "ab", 340: "ab"}


def every(period_ms, until_ms, **firsts_ms):
    arrivals = defaultdict(str)
    for camera, first_ms in firsts_ms.items():
        for now in range(first_ms, until_ms, period_ms):
            arrivals[now] += camera
    return arrivals


def test_a_dead_camera_delays_the_others_once_and_by_less_than_a_frame():
    arrivals = every(200, 2000, a=10) | every(200, 900, a=10, b=10)
    assert list(closings(arrivals, 2000))[-6:] == [810, 1131, 1211, 1410, 1610, 1810]


def test_a_fast_camera_does_not_wait_for_a_slow_one():
    arrivals = every(50, 3000, a=10)
    for now in every(1000, 3000, b=20):
        arrivals[now] += "b"
    closed = [now for now, cameras in closings(arrivals, 3000).items() if "a" in cameras]
    assert max(now - sent for now, sent in zip(closed, range(10, 3000, 50), strict=False)) <= 50


def test_slow_cameras_that_take_turns_get_a_list_each():
    closed = closings(every(1000, 6000, a=10, b=250, c=500, d=740), 6000)
    assert list(closed.values())[-8:] == list("abcdabcd")


def test_rounds_that_began_in_the_middle_fall_into_step():
    closed = closings(every(200, 2000, c=40, d=60, a=200, b=220), 2000)
    assert list(closed.items())[-2:] == [(1660, "abcd"), (1860, "abcd")]


@pytest.mark.parametrize("seed", range(5))
def test_a_car_that_is_late_or_gone_never_delays_the_poles(seed):
    poles, chance = every(200, 12000, a=10, b=50, c=110), random.Random(seed)
    arrivals, sent = poles.copy(), 0
    for stamp in (*range(0, 3000, 100), *range(8000, 11000, 100)):
        arrivals[stamp + 300 + chance.randrange(-90, 90)] += "X"
        sent += 1
    closed = closings(arrivals, 12000)
    without_the_car = {now: cameras.replace("X", "") for now, cameras in closed.items()}
    assert {now: c for now, c in without_the_car.items() if c} == closings(poles, 12000)
    assert "".join(closed.values()).count("X") == sent


def test_with_no_camera_left_the_list_still_goes_out():
    assert closings({10: "a"}, 1600) == {260: "a", 1011: "", 1411: ""}
