"""The real nodes, as separate processes."""

import csv
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.util import find_spec

import numpy as np
import pytest
import rclpy
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image

from reid_ros.msg import MergedVehicleArray, VehicleDetectionArray
from reid_ros.recordings.bag import Bag

REID = [sys.executable, "-m", "reid_ros"]
LAUNCHERS = [
    pytest.param([*REID, "launch"], id="reid"),
    pytest.param(
        ["ros2", "launch", "reid_ros", "intersection.launch.py"],
        id="ros2",
        marks=pytest.mark.skipif(
            not (find_spec("launch_ros") and shutil.which("ros2")), reason="needs ros2 launch"
        ),
    ),
]


@pytest.fixture
def node():
    rclpy.init()
    yield rclpy.create_node("listener")
    rclpy.shutdown()


@contextmanager
def running(*command):
    process = subprocess.Popen(command)
    try:
        yield process
    finally:
        process.terminate()
        process.wait(60)


def spin_until(node, done, seconds=600):
    end = time.monotonic() + seconds
    while not done():
        assert time.monotonic() < end
        rclpy.spin_once(node, timeout_sec=0.05)


def seconds(stamp):
    return stamp.sec + stamp.nanosec / 1e9


@pytest.mark.parametrize("launcher", LAUNCHERS)
def test_a_subscriber_gets_the_merged_list_of_a_played_bag(launcher, node, rendered_scene):
    lists = []
    node.create_subscription(MergedVehicleArray, "/reid/vehicles", lists.append, 100)
    with running(*launcher, f"bag:={rendered_scene / 'bag'}") as process:
        spin_until(node, lambda: process.poll() is not None)
    assert process.returncode == 0

    bag = Bag(rendered_scene / "bag")
    images = {
        (o.camera, seconds(o.stamp)) for m in lists for v in m.vehicles for o in v.observations
    }
    assert len(images) >= bag.image_count - 2
    last = [message for message in lists if len(message.live_cameras) == 3][-2]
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


def test_a_raw_best_effort_camera_that_starts_late_is_found(node, rendered_scene):
    picture = next(Bag(rendered_scene / "bag").frames()).picture()[::2, ::2, ::-1]
    image = Image(height=360, width=640, step=1920, encoding="rgb8", data=picture.tobytes())
    reports = []
    node.create_subscription(
        VehicleDetectionArray, "/site/car1/front/detections", reports.append, 1
    )
    with running(*REID, "launch", "role:=perception", "topics:=/car1/*", "namespace:=site"):
        spin_until(node, lambda: ("perception", "/site") in node.get_node_names_and_namespaces())
        camera = node.create_publisher(Image, "/car1/front/image_raw", qos_profile_sensor_data)
        stranger = node.create_publisher(Image, "/car2/front/image_raw", qos_profile_sensor_data)
        node.create_timer(0.2, lambda: camera.publish(image))
        spin_until(node, lambda: reports)
        assert stranger.get_subscription_count() == 0
    assert (reports[0].camera, reports[0].geometry.width) == ("car1/front", 640)
    assert len(reports[0].detections) >= 2


def test_a_node_refuses_an_unknown_parameter():
    command = [sys.executable, "-m", "reid_ros.ros.fusion_node", "--ros-args", "-p"]
    result = subprocess.run([*command, "fusion.deadline:=1.0"], capture_output=True, text=True)
    assert result.returncode == 2
    assert "Did you mean 'fusion.deadline_s'" in result.stderr


def test_play_publishes_a_bag_and_its_clock(node, rendered_scene):
    bag, ticks, images = Bag(rendered_scene / "bag"), [], []
    node.create_subscription(Clock, "/clock", ticks.append, 1000)
    node.create_subscription(CompressedImage, min(bag.cameras.values()), images.append, 100)
    with running(*REID, "play", rendered_scene / "bag", "--loop", "--rate", "2"):
        spin_until(node, lambda: len(images) > 12, seconds=60)
    assert len({seconds(image.header.stamp) for image in images}) == 10
    assert abs(seconds(ticks[0].clock) - seconds(images[0].header.stamp)) < 3
