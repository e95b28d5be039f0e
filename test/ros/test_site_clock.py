from reid_ros.ros.site_clock import SiteClock

MS = 10**6


def test_time_stands_while_it_is_repeated_and_runs_on_when_nobody_tells_it():
    steady = [0]
    clock = SiteClock(lambda: steady[0])
    for _ in range(50):
        clock.tell(7000 * MS)
        steady[0] += 100 * MS
        assert (clock.now_ns(), clock.problems()) == (7000 * MS, [])
    steady[0] += 3200 * MS
    assert clock.now_ns() == 10_000 * MS
    assert "nothing comes on /clock" in clock.problems()[0]
