from types import SimpleNamespace

from reid_ros.fusion.synchronizer import Synchronizer
from reid_ros.settings import FusionSettings

MS = 1_000_000


def closings(arrivals, until_ms):
    """When each moment closes, and with which cameras, for {millisecond: cameras}."""
    synchronizer, closed = Synchronizer(FusionSettings(deadline_s=0.25, camera_timeout_s=1)), {}
    for now in range(1, until_ms):
        for camera in arrivals.get(now, ""):
            synchronizer.add(SimpleNamespace(camera=camera), now * MS)
        if moment := synchronizer.pop(now * MS):
            closed[now] = "".join(report.camera for report in moment.reports)
    return closed


def test_a_moment_closes_as_soon_as_every_live_camera_has_reported():
    assert closings({10: "b", 40: "a", 310: "b", 340: "a"}, 400) == {260: "ab", 340: "ab"}


def test_a_dead_camera_delays_the_others_by_one_deadline_at_most():
    arrivals = {10: "ab"} | dict.fromkeys(range(310, 1600, 300), "a")
    assert list(closings(arrivals, 1600)) == [260, 560, 860, 1011, 1210, 1510]


def test_a_fast_camera_does_not_wait_for_a_slow_one():
    arrivals = {10: "ab"} | dict.fromkeys(range(300, 451, 50), "a")
    assert list(closings(arrivals, 460)) == [260, 350, 400, 450]


def test_with_no_camera_left_the_list_still_goes_out():
    assert closings({10: "a"}, 1600) == {260: "a", 1011: "", 1511: ""}
