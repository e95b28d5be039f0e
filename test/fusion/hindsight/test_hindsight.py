import pickle

import numpy as np
import pytest

from reid_ros.fusion.hindsight.hindsight import Hindsight, with_hindsight


def test_a_late_merge_holds_from_the_start(make_road):
    road = make_road()
    for step in range(100):
        road.show([(0, 0)], north=[(max(8 - 0.4 * step, 0), 0)])
    assert {len(moment.vehicles) for moment in road.moments} == {1, 2}
    final = list(with_hindsight(road.moments))
    assert [moment.stamp_ns for moment in final] == [moment.stamp_ns for moment in road.moments]
    assert {tuple(moment.observations.vehicle_ids) for moment in final} == {(1, 1)}


def test_a_vehicle_has_its_speed_and_heading_from_its_first_moment_and_through_a_gap(make_road):
    road = make_road()
    for step in range(45):
        road.show([] if 20 <= step < 35 else [(15 - 0.6 * step, 0)])
    assert abs(road.moments[0].vehicles.states[0, 2]) < 1
    for step, moment in enumerate(with_hindsight(road.moments)):
        np.testing.assert_allclose(moment.vehicles.states, [[15 - 0.6 * step, 0, -6, 0]], atol=0.7)
        assert np.cos(moment.vehicles.headings[0]) == pytest.approx(-1, abs=0.02)


def test_a_box_that_flashes_up_is_gone(make_road):
    road = make_road()
    for step in range(30):
        road.show([(0, 0)], south=[(0, 0)] + [(12, 9)] * (step in (14, 15)))
    assert max(len(moment.vehicles) for moment in road.moments) == 2
    assert {len(moment.vehicles) for moment in with_hindsight(road.moments)} == {1}


def test_a_long_recording_keeps_its_ids_and_takes_no_more_memory(make_road):
    road, hindsight, ids, sizes, count = make_road(), Hindsight(), set(), [], 0
    for step in range(1600):
        road.frame += 4
        passing = [(-18 + 4 * (step % 20), 8)] * (step % 20 < 10)
        for moment in hindsight.add(road.show([(0, 0), *passing])):
            ids, count = ids | {*moment.vehicles.ids.tolist()}, count + 1
            assert moment.vehicles.ids[0] == 1
        road.moments.clear()
        if step % 80 == 0:
            sizes.append(len(pickle.dumps(hindsight)))
    rest = hindsight.flush()
    assert count + len(rest) == 1600
    assert len(ids.union(*(moment.vehicles.ids.tolist() for moment in rest))) == 81
    assert max(sizes[12:]) < 1.3 * max(sizes[:10])
