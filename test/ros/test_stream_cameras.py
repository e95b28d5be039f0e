"""A camera with a `url`, through the real nodes and a real RTSP server."""

import json
import subprocess
from contextlib import contextmanager

import av
import cv2
import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CompressedImage
from tf2_msgs.msg import TFMessage

from benchmarks.soak.rtsp_server import RtspServer
from reid_ros.msg import MergedVehicleArray
from reid_ros.recordings.bag import Bag
from reid_ros.ros.builder import RCLPY, header_message
from reid_ros.ros.graph import topic_types

PASSWORD = "hunter2"
SIZE = 640, 360
# The first run on a machine compiles the detector.
LOADING_S = 600


@pytest.fixture(scope="module")
def frame(rendered_scene):
    return next(each for each in Bag(rendered_scene / "bag").frames() if each.camera == "northeast")


@pytest.fixture
def server(frame, tmp_path):
    if not RtspServer.is_installed():
        pytest.skip("needs GStreamer's RTSP server")
    picture = cv2.resize(frame.picture(), SIZE, interpolation=cv2.INTER_AREA)
    with av.open(tmp_path / "clip.mp4", "w") as container:
        video = container.add_stream("libx264", 5, {"g": "3", "bf": "0", "qp": "16"})
        video.codec_context.width, video.codec_context.height = SIZE
        for each in [*(av.VideoFrame.from_ndarray(picture, "bgr24") for _ in range(6)), None]:
            container.mux(video.encode(each))
    with RtspServer(tmp_path / "clip.mp4", PASSWORD) as server:
        yield server


@pytest.fixture
def launched(running, server, frame, tmp_path):
    """With the camera `pole`, whose lens is in the cameras file. Yields the log's path."""
    geometry = frame.geometry
    entry = {"url": server.url, "width": geometry.width, "height": geometry.height}
    entry |= {"k": geometry.lens.k.ravel().tolist(), "d": list(geometry.lens.d)}
    (tmp_path / "cameras.yaml").write_text(json.dumps({"cameras": {"pole": entry}}))

    @contextmanager
    def launch(*arguments):
        with (tmp_path / "log").open("w") as log:
            command = "reid_ros", "launch", f"cameras:={tmp_path}/cameras.yaml", "topics:=/pole/*"
            options = {"stdout": log, "stderr": subprocess.STDOUT}
            env = {"ROS_LOG_DIR": str(tmp_path / "ros_logs")}
            with running(*command, *arguments, env=env, **options) as process:
                yield tmp_path / "log"
        assert process.returncode == 0

    return launch


def publish_pose(probe, root, pose):
    transform = RCLPY.new(
        "geometry_msgs/Transform",
        translation=RCLPY.vector(pose.translation),
        rotation=RCLPY.quaternion(pose.quaternion),
    )
    fields = {"header": header_message(0, root), "child_frame_id": "pole", "transform": transform}
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    publisher = probe.node.create_publisher(TFMessage, "/tf_static", latched)
    publisher.publish(TFMessage(transforms=[RCLPY.new("geometry_msgs/TransformStamped", **fields)]))


def test_a_stream_outlives_its_server_and_shows_neither_its_password_nor_its_pictures(
    launched, server, probe, frame, reid, tmp_path
):
    said = probe.listen(DiagnosticArray, "/diagnostics")
    lists = probe.listen(MergedVehicleArray, "/net/vehicles")
    publish_pose(probe, "world", frame.geometry.pose)

    def placed():
        lists.clear()
        return probe.until(
            lambda: next(
                (m for m in lists if any(v.has_position and v.observations for v in m.vehicles)),
                None,
            ),
            LOADING_S,
        )

    with launched("namespace:=net", f"out:={tmp_path}/out") as log:
        assert placed().header.frame_id == "world"
        address = server.url.replace(f"viewer:{PASSWORD}@", "")
        shown = reid("status", "--wait", 60).stdout
        [row] = [line for line in shown.splitlines() if line.startswith("pole ")]
        assert address in row
        assert "lens and pose" in row
        assert {"/net/perception:", "/net/fusion:"} <= {*shown.split()}

        server.kill()
        assert probe.status("/net/perception: pole", "connection was refused").level == "ERROR"
        assert probe.status("/net/fusion: pole", "reports have stopped").level == "ERROR"
        probe.until(lambda: f"pole: Nothing has come on {address}" in log.read_text())
        server.start()
        probe.status("/net/perception: pole", where=lambda status: status.level != "ERROR")
        placed()
        pole = [topic for topic in topic_types(probe.node) if "/pole/" in topic]
        assert pole == ["/net/pole/detections"]

    troubles = json.loads((tmp_path / "out/summary.json").read_text())["troubles"]
    silent = [
        each for each in troubles if each["text"].startswith(f"Nothing has come on {address}")
    ]
    assert [(each["camera"], each["level"]) for each in silent] == [("pole", "error")]
    files = [log, *(tmp_path / "out").rglob("*.*"), *(tmp_path / "ros_logs").rglob("*.log")]
    assert PASSWORD not in f"{said} {shown} {[file.read_text() for file in files]}"


def test_a_streams_pictures_are_published_when_that_is_asked_for(launched, probe, frame):
    images = probe.listen(CompressedImage, "/pole/image_raw/compressed")
    with launched("namespace:=shared", "role:=perception", "share_streams:=true"):
        probe.until(lambda: len(images) >= 3, LOADING_S)
        assert probe.node.count_subscribers("/pole/image_raw/compressed") == 1
    picture = cv2.imdecode(np.frombuffer(images[-1].data, np.uint8), cv2.IMREAD_COLOR)
    original = cv2.resize(frame.picture(), SIZE, interpolation=cv2.INTER_AREA)
    assert cv2.absdiff(picture, original).mean() < 5
