import numpy as np


def test_a_new_track_starts_as_the_traffic_at_that_spot_goes_and_may_go_against_it(make_road):
    road, firsts = make_road(), {}
    for step in range(200):
        # Five cars go east at 12 m/s, and then one comes back in the same lane.
        x = -18 + 1.2 * (step % 40) if step % 40 < 30 else None
        moment = road.show([] if x is None else [(x, 0)])
        firsts |= {
            i: s
            for i, s in zip(moment.vehicles.ids, moment.vehicles.states, strict=True)
            if i not in firsts
        }
    assert len(firsts) == 5
    assert abs(firsts[1][2]) < 3
    np.testing.assert_allclose(firsts[5][2:], (12, 0), atol=3)
    for step in range(60):
        moment = road.show([(18 - 1.2 * (step - 40), 0)] if step >= 40 else [])
    np.testing.assert_allclose(moment.vehicles.states[:, 2:], [[-12, 0]], atol=1)
