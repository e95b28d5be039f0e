from reid_ros.ros.perception_health import CameraWatch

S = 10**9


def test_a_camera_is_silent_only_while_the_nodes_time_passes():
    watch = CameraWatch("north", "/north/image_raw", heard_s=0.0, heard_ns=100 * S)
    assert not watch.status(60.0, 100 * S, "cpu").errors
    assert (
        "Nothing has come on /north/image_raw for 9 s"
        in watch.status(60.0, 109 * S, "cpu").errors[0]
    )


def test_rates_are_of_the_last_seconds_and_a_fault_that_has_passed_is_no_longer_named():
    watch, statuses = CameraWatch("north", "/north/image_raw", 0.0, 0), []
    for tenth in range(1, 101):
        watch.receive(max(tenth, 5) * S // 10, tenth * S // 10, tenth / 10)
        if tenth % 10 == 0:
            statuses.append(watch.status(tenth / 10, tenth * S // 10, "cpu"))
    assert "stamps repeat" in statuses[0].warnings[0]
    assert (statuses[-1].warnings, statuses[-1].errors) == ([], [])
    assert (statuses[-1].values["input_rate_hz"], statuses[-1].values["received"]) == (10, 100)
