"""The real fusion node, in a process of its own."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.util import find_spec
from itertools import count, cycle

import numpy as np
import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import DescribeParameters, GetParameters
from rosgraph_msgs.msg import Clock

from reid_ros.cameras.message_fields import stamp_ns
from reid_ros.cameras.pose import Pose
from reid_ros.core.report import Descriptors
from reid_ros.models.bundle import load_models
from reid_ros.msg import MergedVehicleArray, VehicleDetectionArray
from reid_ros.ros.builder import report_to_message, time_message

MODULE, NODE = "reid_ros.ros.fusion_node", "/site/fusion"


class Cameras:
    """Each sends one standing scene ten times a second, through its entry in `changes`."""

    def __init__(self, probe, reports, namespace="/site"):
        self.probe, self.namespace, self.now_ns = probe, namespace, time.time_ns
        fixed = [report for report in reports if not report.geometry.carrier]
        self._views = list({report.camera: report for report in fixed}.values())
        self.changes, self.publishers, self._sequences = {}, {}, count(1)
        self.lists = probe.listen(MergedVehicleArray, f"{namespace}/vehicles")
        probe.node.create_timer(0.1, self._send)

    def start(self, name, view=0, change=lambda report: report):
        topic = f"{self.namespace}/{name}/detections"
        if name not in self.publishers:
            self.publishers[name] = self.probe.node.create_publisher(
                VehicleDetectionArray, topic, 9
            )
        self.changes[name] = view, change

    def message(self, name, sequence):
        view, change = self.changes[name]
        report = replace(self._views[view], camera=name, stamp_ns=self.now_ns(), sequence=sequence)
        return report_to_message(change(report), "map")

    def next_list(self, where=lambda _: True):
        self.lists.clear()
        return self.probe.until(lambda: next(filter(where, self.lists), None))

    def seen_by(self, *names):
        """The next list with a vehicle that all of them, and no others, show."""
        return self.next_list(
            lambda m: any({o.camera for o in v.observations} == {*names} for v in m.vehicles)
        )

    def _send(self):
        sequence = next(self._sequences)
        for name in self.changes:
            self.publishers[name].publish(self.message(name, sequence))


def described(report, model, width):
    vectors = np.ones((len(report.track_ids), width), np.float32) / width**0.5
    return replace(report, coarse=Descriptors.of(model, vectors, np.full(len(vectors), 1)))


@pytest.fixture(scope="module")
def fusion(running):
    options = ["-r", "__ns:=/site", "-p", "autostart:=false", "-p", "fusion.camera_timeout_s:=1"]
    options += ["-p", "slop_s:=1"]
    with running(MODULE, "--ros-args", *options) as process:
        yield process
    assert process.returncode == 0


@pytest.fixture
def cameras(fusion, probe, scene_reports):
    """For a node that has just been configured and activated."""
    assert probe.transition(NODE, "configure")
    assert probe.transition(NODE, "activate")
    yield Cameras(probe, scene_reports)
    assert probe.transition(NODE, "deactivate")
    assert probe.transition(NODE, "cleanup")


def test_a_node_that_is_not_active_says_so_and_survives_a_wrong_transition(fusion, probe):
    probe.status(f"{NODE}: node", f"ros2 lifecycle set {NODE} configure")
    assert not probe.transition(NODE, "activate")
    by_id = Transition(id=Transition.TRANSITION_ACTIVATE)
    assert not probe.call(ChangeState, f"{NODE}/change_state", transition=by_id).success
    assert not probe.node.count_publishers("/site/vehicles")


def test_the_list_goes_out_before_any_camera_and_stops_only_while_inactive(cameras, probe):
    assert not cameras.next_list().live_cameras
    assert probe.status(f"{NODE}: node", "No camera reports on /site/<camera>").level == "ERROR"
    assert probe.transition(NODE, "deactivate")
    probe.status(f"{NODE}: node", "It is inactive")
    cameras.lists.clear()
    probe.sleep(1)
    assert not cameras.lists
    assert probe.transition(NODE, "activate")
    cameras.next_list()


def test_a_camera_may_start_late_die_and_come_back(cameras, probe):
    cameras.start("a", 0)
    cameras.seen_by("a")
    cameras.start("b", 1)
    cameras.seen_by("a", "b")
    values = probe.status(f"{NODE}: b", "OK", lambda s: s.values["rate_hz"] != "0.0").values
    assert values["calibration"] == "lens and pose"
    assert 0 <= float(values["delay_ms"]) < 5000
    assert abs(float(values["clock_offset_s"])) < 0.5
    assert abs(float(values["east_offset_m"])) < 3

    del cameras.changes["b"]
    assert probe.status(f"{NODE}: b", "reports have stopped").level == "ERROR"
    assert cameras.seen_by("a").live_cameras == ["a"]
    cameras.start("b", 1)
    cameras.seen_by("a", "b")


def test_parameters_are_described_validated_and_take_effect_at_once(cameras, probe):
    names = ["fusion.existence_probability", "device", "models"]
    threshold, device, models = probe.call(
        DescribeParameters, f"{NODE}/describe_parameters", names=names
    ).descriptors
    assert (threshold.floating_point_range[0].to_value, threshold.read_only) == (1, False)
    assert all(descriptor.description for descriptor in (threshold, device, models))
    assert "less than 1" in probe.set(NODE, names[0], 1.0).reason
    assert not probe.set(NODE, "device", "cpu").successful
    assert not probe.set(NODE, "use_sim_time", True).successful

    cameras.start("a")
    before = cameras.seen_by("a")
    assert probe.set(NODE, names[0], 0.9999).successful
    assert cameras.next_list(lambda listed: not listed.vehicles).live_cameras == ["a"]
    assert probe.set(NODE, names[0], 0.5).successful
    assert {v.id for v in before.vehicles} & {v.id for v in cameras.seen_by("a").vehicles}


def test_a_whole_number_serves_for_a_float_at_the_start_and_later(fusion, probe):
    names = ["slop_s", "fusion.camera_timeout_s", "fusion.max_rate_hz"]
    assert probe.set(NODE, "fusion.max_rate_hz", 30).successful
    values = probe.call(GetParameters, f"{NODE}/get_parameters", names=names).values
    assert [value.double_value for value in values] == [1, 1, 30]
    assert "greater than" in probe.set(NODE, "fusion.camera_timeout_s", 0).reason
    assert probe.set(NODE, "fusion.max_rate_hz", 125).successful


def test_an_implausible_camera_is_an_error_and_gives_no_position(
    cameras, probe, scene_reports, reid
):
    traffic = cycle(report for report in scene_reports if report.camera == "northeast")

    def with_w_first(standing):
        names = "camera", "stamp_ns", "sequence"
        report = replace(next(traffic), **{name: getattr(standing, name) for name in names})
        pose = report.geometry.pose
        pose = Pose.from_quaternion(pose.translation, np.roll(pose.quaternion, 1))
        return replace(report, geometry=replace(report.geometry, pose=pose))

    cameras.start("sound", 0)
    cameras.start("slipped", 1, with_w_first)
    status = probe.status(f"{NODE}: slipped", where=lambda status: status.level == "ERROR")
    assert "quaternion" in status.message
    assert probe.status(f"{NODE}: sound").level != "ERROR"
    alone = [
        vehicle
        for vehicle in cameras.seen_by("slipped").vehicles
        if {seen.camera for seen in vehicle.observations} == {"slipped"}
    ]
    assert not any(vehicle.has_position for vehicle in alone)

    with ThreadPoolExecutor() as pool:
        asked = pool.submit(reid, "status", "--wait", 60)
        probe.until(asked.done)
    lines = asked.result().stdout.splitlines()
    assert asked.result().returncode == 2
    states = {words[0]: words[1] for words in map(str.split, lines)}
    assert (states["slipped"], states["sound"] == "error") == ("error", False)
    assert any(line.startswith("error: slipped: ") and "quaternion" in line for line in lines)


def test_reports_that_cannot_be_trusted_are_refused_and_counted(cameras, probe):
    def boxes(report, factor):
        found = report.detections
        return replace(report, detections=replace(found, boxes=found.boxes * factor))

    model = load_models()["embedding"].hash
    faults = {
        "nan": ("not finite", lambda report: boxes(report, np.nan)),
        "huge": ("far outside the image", lambda report: boxes(report, 1e9)),
        "wide": ("not as long as their model's", lambda report: described(report, model, 77)),
        "liar": ("names the camera 'good'", lambda report: replace(report, camera="good")),
        "visitor": ("fusion.allowed_cameras", lambda report: report),
    }
    allowed = "good, flood, nan, huge, wide, liar"
    assert probe.set(NODE, "fusion.allowed_cameras", allowed).successful
    cameras.start("good")
    for name, (_, change) in faults.items():
        cameras.start(name, 1, change)
    for name, (cause, _) in faults.items():
        status = probe.status(f"{NODE}: {name}", cause)
        assert (status.level, status.values["reports"]) == ("ERROR", "0")
        assert int(status.values["refused"]) > 0
    assert cameras.seen_by("good").live_cameras == ["good"]

    assert probe.set(NODE, "fusion.max_rate_hz", 12.0).successful
    cameras.start("flood", 1)
    flood = cameras.message("flood", 0)
    probe.node.create_timer(0.01, lambda: cameras.publishers["flood"].publish(flood))
    probe.status(f"{NODE}: flood", "fusion.max_rate_hz")
    assert probe.status(f"{NODE}: good").values["refused"] == "0"
    assert probe.set(NODE, "fusion.max_rate_hz", 125.0).successful
    assert probe.set(NODE, "fusion.allowed_cameras", "*").successful


def test_other_models_and_a_clock_that_is_hours_off_still_merge(cameras, probe):
    def visiting(report):
        return replace(described(report, "other", 64), stamp_ns=report.stamp_ns - 7200 * 10**9)

    cameras.start("pole", 0, lambda report: described(report, load_models()["embedding"].hash, 128))
    cameras.seen_by("pole")
    cameras.start("car", 1, visiting)
    listed = cameras.seen_by("pole", "car")
    assert abs(stamp_ns(listed.header.stamp) - time.time_ns()) < 60e9
    assert probe.status(f"{NODE}: car", "Its reports are 7").values["same_models"] == "False"
    assert probe.status(f"{NODE}: pole").values["same_models"] == "True"


def test_the_list_goes_on_whatever_the_simulated_clock_does(running, probe, scene_reports):
    cameras = Cameras(probe, scene_reports, "/sim")
    cameras.start("a")
    with running(MODULE, "--ros-args", "-r", "__ns:=/sim", "-p", "use_sim_time:=true"):
        cameras.seen_by("a")
        probe.status("/sim/fusion: node", "nothing comes on /clock")

        clock = probe.node.create_publisher(Clock, "/clock", 1)
        ticks = probe.node.create_timer(
            0.03, lambda: clock.publish(Clock(clock=time_message(cameras.now_ns())))
        )
        known = set()
        for start_s in (1000, 900, 90_000):  # It starts, loops and seeks.
            shift_ns = start_s * 10**9 - time.monotonic_ns()
            cameras.now_ns = lambda shift_ns=shift_ns: time.monotonic_ns() + shift_ns
            listed = cameras.next_list(
                lambda m, start_s=start_s: 1 <= m.header.stamp.sec - start_s < 90 and m.vehicles
            )
            ids = {vehicle.id for vehicle in listed.vehicles}
            assert not known & ids
            known |= ids

        cameras.changes.clear()
        paused_ns = cameras.now_ns()
        cameras.now_ns = lambda: paused_ns
        probe.sleep(0.5)
        cameras.lists.clear()
        probe.until(lambda: len(cameras.lists) >= 3)

        ticks.cancel()
        blind = cameras.next_list(lambda listed: not listed.live_cameras)
        assert stamp_ns(cameras.next_list().header.stamp) > stamp_ns(blind.header.stamp)


@pytest.mark.skipif(not find_spec("message_filters"), reason="needs message_filters")
def test_complete_sets_wait_for_every_camera_and_name_the_one_that_is_missing(
    running, probe, scene_reports
):
    cameras = Cameras(probe, scene_reports, "/sets")
    cameras.start("a", 0)
    cameras.start("b", 1)
    with running(MODULE, "--ros-args", "-r", "__ns:=/sets", "-p", "sync:=complete_sets"):
        cameras.seen_by("a", "b")
        del cameras.changes["b"]
        probe.status("/sets/fusion: node", "No complete set: b")
        assert not any(vehicle.observations for vehicle in cameras.next_list().vehicles)
        cameras.start("b", 1)
        cameras.seen_by("a", "b")


def test_a_node_refuses_an_unknown_parameter():
    command = [sys.executable, "-m", MODULE, "--ros-args", "-p", "fusion.deadline:=1.0"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 2
    assert "Did you mean 'fusion.deadline_s'" in result.stderr
