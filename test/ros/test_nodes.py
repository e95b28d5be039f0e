"""The real nodes, as the launchers start them."""

import csv
import json
import math
import os
import shutil
import signal
import sys
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import pytest
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage

from reid_ros.msg import MergedVehicleArray
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.mcap_writer import McapWriter
from reid_ros.ros.builder import report_to_message, time_message
from reid_ros.ros.graph import topic_types
from reid_ros.ros.interface import TOPICS
from reid_ros.ros.launch_plan import PlannedNode
from reid_ros.ros.launcher import run_nodes

LAUNCHERS = [
    pytest.param([sys.executable, "-m", "reid_ros", "launch"], id="reid"),
    pytest.param(
        ["ros2", "launch", "reid_ros", "intersection.launch.py"],
        id="ros2",
        marks=pytest.mark.skipif(not shutil.which("ros2"), reason="needs ros2 launch"),
    ),
]


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_subscriber_gets_the_merged_list_of_a_played_bag(
    launcher, running, probe, rendered_scene
):
    lists = probe.listen(MergedVehicleArray, "/reid/vehicles")
    with running(*launcher, f"bag:={rendered_scene / 'bag'}", python=False) as process:
        probe.until(lambda: any(listed.vehicles for listed in lists), seconds=600)
        published = topic_types(probe.node)
        probe.until(lambda: process.poll() is not None, seconds=600)
    assert process.returncode == 0

    bag = Bag(rendered_scene / "bag")
    documented = {
        str(Path("/reid", topic.of(camera))): topic.kind
        for topic in TOPICS
        for camera in bag.cameras
    }
    ours = {
        (topic, kind)
        for topic, kind in published.items()
        if topic.startswith("/reid/") and not topic.endswith(("/transition_event", "/_no_image"))
    }
    assert ours <= documented.items()
    assert "/reid/vehicles" in dict(ours)
    images = {
        (o.camera, seconds(o.stamp)) for m in lists for v in m.vehicles for o in v.observations
    }
    assert len(images) >= bag.image_count - 2
    last = [m for m in lists if len({o.camera for v in m.vehicles for o in v.observations}) == 3][
        -2
    ]
    assert (last.header.frame_id, list(last.live_cameras)) == ("map", sorted(bag.cameras))
    assert len({vehicle.id for vehicle in last.vehicles}) == len(last.vehicles)
    assert sum(len(vehicle.observations) > 1 for vehicle in last.vehicles) >= 2
    assert sum(vehicle.carries_camera for vehicle in last.vehicles) == 1

    with (rendered_scene / "world.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["ignore"] == "0"]
    now = min(
        {row["stamp_ns"] for row in rows},
        key=lambda s: abs(int(s) / 1e9 - seconds(last.header.stamp)),
    )
    truth = np.array([(row["x"], row["y"]) for row in rows if row["stamp_ns"] == now], float)
    truth = truth[np.hypot(*truth.T) < 25]
    listed = np.array([(v.pose.pose.position.x, v.pose.pose.position.y) for v in last.vehicles])
    near = (np.linalg.norm(truth[:, None] - listed, axis=2) < 2.5).sum(axis=1)
    assert len(truth) >= 2
    assert (near == 1).mean() >= 0.75


def test_a_short_h264_bag_in_a_world_frame_is_listed_and_its_missing_pose_is_in_the_summary(
    running, probe, h264_bag, tmp_path
):
    bag = Bag(h264_bag)
    with closing(McapWriter(tmp_path / "bag")) as writer:
        for topic, arrival_ns, message in bag.messages(bag.types):
            if topic.startswith("/tf"):
                message.transforms = [
                    link for link in message.transforms if "northeast" not in link.child_frame_id
                ]
                for link in message.transforms:
                    link.header.frame_id = link.header.frame_id.replace("map", "world")
            writer.write(topic, arrival_ns, message)
    lists = probe.listen(MergedVehicleArray, "/video/vehicles")
    arguments = f"bag:={tmp_path}/bag", f"out:={tmp_path}/out", "namespace:=video", "viewer:=false"
    with running("reid_ros", "launch", *arguments) as process:
        # Waiting for the report of each packet before a keyframe would take three minutes.
        probe.until(lambda: process.poll() is not None, seconds=150)
    assert process.returncode == 0
    placed = [listed for listed in lists if any(each.has_position for each in listed.vehicles)]
    assert {listed.header.frame_id for listed in placed} == {"world"}
    seen = {each.camera for m in lists for vehicle in m.vehicles for each in vehicle.observations}
    assert seen == set(bag.cameras)
    warnings = json.loads((tmp_path / "out/summary.json").read_text())["warnings"]
    assert any(each.startswith("northeast: It has no pose for frame") for each in warnings)


def child_of(process, name):
    children = Path(f"/proc/{process.pid}/task").glob("*/children")
    pids = [pid for file in children for pid in file.read_text().split()]
    return next(int(pid) for pid in pids if name in Path(f"/proc/{pid}/cmdline").read_text())


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_node_that_dies_is_restarted_and_reuses_no_id(launcher, running, probe, scene_reports):
    lists = probe.listen(MergedVehicleArray, "/again/vehicles")
    report = report_to_message(scene_reports[-1], "map")
    publisher = probe.node.create_publisher(type(report), f"/again/{report.camera}/detections", 1)

    def send():
        report.header.stamp = time_message(time.time_ns())
        publisher.publish(report)

    def ids():
        return {vehicle.id for listed in lists for vehicle in listed.vehicles}

    probe.node.create_timer(0.1, send)
    arguments = "role:=fusion", "namespace:=again", "viewer:=false"
    # A shell's background job ignores Ctrl-C, and so would its children.
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with running(*launcher, *arguments, python=False, preexec_fn=interruptible) as process:
        probe.until(ids)
        os.kill(child_of(process, "fusion_node"), signal.SIGKILL)
        probe.sleep(0.5)
        before = ids()
        lists.clear()
        assert min(probe.until(ids)) > max(before)
        restarted = child_of(process, "fusion_node")
        process.send_signal(signal.SIGINT)
        process.wait(60)
    assert not Path(f"/proc/{restarted}").exists()


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGTERM, 0), (signal.SIGKILL, -9)])
def test_no_node_outlives_its_launcher_and_sigterm_is_no_failure(stop, status, running, probe):
    arguments = "role:=fusion", "namespace:=orphans", "viewer:=false"
    with running("reid_ros", "launch", *arguments) as process:
        probe.until(lambda: ("fusion", "/orphans") in probe.node.get_node_names_and_namespaces())
        node = psutil.Process(child_of(process, "fusion_node"))
        process.send_signal(stop)
        assert process.wait(60) == status

    def ended():
        with suppress(psutil.NoSuchProcess):
            return node.status() == psutil.STATUS_ZOMBIE
        return True

    probe.until(ended)


def test_a_node_that_is_given_bad_input_stops_the_launch():
    node = PlannedNode("fusion_node", "fusion", "/bad", {"models": "/nowhere"}, math.inf)
    assert run_nodes([node]) == 2


def test_play_publishes_a_bag_and_its_clock(running, probe, rendered_scene):
    bag, ticks = Bag(rendered_scene / "bag"), probe.listen(Clock, "/clock")
    images = probe.listen(CompressedImage, min(bag.cameras.values()))
    with running("reid_ros", "play", rendered_scene / "bag", "--loop", "--rate", "2"):
        probe.until(lambda: len(images) > 12)
    assert len({seconds(image.header.stamp) for image in images}) == 10
    assert abs(seconds(ticks[0].clock) - seconds(images[0].header.stamp)) < 3
