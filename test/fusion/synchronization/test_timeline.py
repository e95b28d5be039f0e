from dataclasses import replace

import pytest

S = 10**9


def stamped(report, shift_s):
    return replace(report, stamp_ns=report.stamp_ns + round(shift_s * S))


@pytest.mark.parametrize("cameras", [("south", "north"), ("south", "north", "east")])
@pytest.mark.parametrize("shift_s", [0.6, 3, 7200, -7200, -1.7e9])
def test_one_wild_stamp_disturbs_nobody(make_road, cameras, shift_s):
    road = make_road(cameras)
    ids = road.circle(2).vehicles.ids.tolist()
    road.circle(0.1, lambda r: stamped(r, shift_s) if r.camera == "north" else r)
    road.circle(0.5)
    for frame, moment in enumerate(road.moments[20:], 20):
        assert abs(moment.stamp_ns - road.now_ns + (road.frame - frame) * S // 10) < S // 20
        assert moment.vehicles.ids.tolist() == ids
    assert road.fusion.timeline.wild_stamps == {"north": 1}


def test_a_clock_that_is_two_seconds_ahead_does_not_drag_the_list_along(make_road):
    road = make_road()
    moment = road.circle(3, lambda r: stamped(r, 2) if r.camera == "north" else r)
    assert abs(moment.stamp_ns - road.now_ns) < S // 5
    assert (len(moment.vehicles), len(moment.observations)) == (3, 6)


def test_a_camera_that_is_quicker_than_the_others_keeps_its_stamps(make_road):
    road = make_road(("south", "north", "east"))
    road.circle(1, lambda r: r if r.camera == "north" else stamped(r, -2))
    assert not road.fusion.timeline.wild_stamps


@pytest.mark.parametrize("shift_s", [-2, -60, 10_000])
def test_a_bag_that_loops_or_seeks_without_its_clock_gives_lists_at_its_new_time(
    make_road, shift_s
):
    road = make_road()
    before = road.circle(2, lambda report: stamped(report, -1e6))
    after = road.circle(1, lambda report: stamped(report, shift_s - 1e6))
    assert abs(after.stamp_ns - before.stamp_ns - (shift_s + 1) * S) < S // 5
    assert (len(after.vehicles), len(after.observations)) == (3, 6)
    assert after.vehicles.ids.min() > before.vehicles.ids.max()


def test_empty_frames_age_tracks(make_road):
    road = make_road()
    assert len(road.circle(1).vehicles) == 3
    assert not len([road.show([]) for _ in range(15)][-1].vehicles)


def test_heartbeats_between_slow_reports_keep_the_ids(make_road):
    road, lists = make_road(), []
    for frame in range(80):
        road.frame = frame
        for name in road.poses if frame % 15 == 0 else ():
            road.fusion.add(stamped(road.report(name, [(0, 0)]), -1.5), road.now_ns)
        lists += road.fusion.advance(road.now_ns, heartbeat=frame % 4 == 0)
    assert len(lists) > 15
    assert {tuple(moment.vehicles.ids) for moment in lists[-8:]} == {(1,)}


def test_a_report_that_was_on_its_way_when_the_bag_looped_is_left_out(make_road):
    road = make_road()
    road.circle(8)
    leftover = road.report("north", road.circling())
    road.frame, road.moments = 0, road.moments[-1:]
    road.send([leftover])
    road.circle(1)
    assert max(moment.stamp_ns for moment in road.moments[1:]) < road.now_ns
    assert not road.fusion.timeline.wild_stamps


def test_the_first_reports_list_does_not_go_back_behind_the_heartbeats(make_road):
    road = make_road()
    (beat,) = road.fusion.advance(road.now_ns, heartbeat=True)
    assert road.circle(0.1, lambda report: stamped(report, -0.3)).stamp_ns > beat.stamp_ns
