"""The real perception node with the shipped models, in one process for all cases."""

import re
import signal
import time
from importlib.util import find_spec
from pathlib import Path

import cv2
import numpy as np
import pytest
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rclpy.serialization import serialize_message
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from reid_ros.cameras.message_fields import stamp_ns
from reid_ros.core.boxes import ious
from reid_ros.messages.report import report_from_message
from reid_ros.msg import VehicleDetectionArray
from reid_ros.recordings.bag import Bag
from reid_ros.ros.builder import time_message

NODE = "/cams_site/perception"
# The first run on a machine compiles the detector.
LOADING_S = 600


@pytest.fixture(scope="module")
def perception(running):
    options = ["-r", "__ns:=/cams_site", "-p", "topics:=/cams/*", "-p", "device:=cpu"]
    with running("reid_ros.ros.perception_node", "--ros-args", *options) as process:
        yield process
    assert process.returncode == 0


@pytest.fixture(scope="module")
def picture(rendered_scene):
    whole = next(Bag(rendered_scene / "bag").frames()).picture()
    return cv2.resize(whole, (640, 360), interpolation=cv2.INTER_AREA)


@pytest.fixture
def camera(perception, probe):
    return lambda *arguments, **options: Camera(probe, *arguments, **options)


class Camera:
    def __init__(self, probe, name, leaf="image_raw/compressed", qos=10, kind=None, rig="cams"):
        self.probe, self.name = probe, f"{rig}/{name}"
        self._output = f"/{rig}_site/{self.name}/detections"
        kind = kind or (CompressedImage if leaf.endswith("compressed") else Image)
        self.publisher = probe.node.create_publisher(kind, f"/{self.name}/{leaf}", qos)
        self.reports = probe.listen(VehicleDetectionArray, self._output)

    def found(self):
        self.probe.until(self.publisher.get_subscription_count, LOADING_S)
        self.probe.until(lambda: self.probe.node.count_publishers(self._output))
        return self

    def send(self, image, stamp=None):
        image.header.stamp = time_message(time.time_ns() if stamp is None else stamp)
        self.publisher.publish(image)
        return stamp_ns(image.header.stamp)

    def report(self, image, stamp=None):
        """Sends it until it is answered, since DDS may lose what a new publisher sends first."""
        self.reports.clear()
        since_ns = time.time_ns() if stamp is None else 0
        for _ in range(30):
            self.send(image, stamp)
            end_s = time.monotonic() + 4

            def answers():
                return [r for r in self.reports if stamp_ns(r.header.stamp) >= since_ns]

            self.probe.until(lambda end_s=end_s: answers() or time.monotonic() > end_s)
            if answers():
                return answers()[0]
        raise AssertionError(f"{self.name} got no report")

    def status(self, *arguments, **options):
        return self.probe.status(f"{NODE}: {self.name}", *arguments, **options)


def compressed(picture, suffix=".jpg"):
    return CompressedImage(format=suffix[1:], data=cv2.imencode(suffix, picture)[1].tobytes())


def raw(picture, encoding="bgr8", padding=0):
    height, width = picture.shape[:2]
    y, u, v = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YUV))
    y, chroma = (16 + y * (219 / 255)).astype(np.uint8), np.where(np.arange(width) % 2, v, u)
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    if encoding.startswith("bayer"):
        channels = np.tile(np.reshape(["bgr".index(c) for c in encoding[6:10]], (2, 2)), (180, 320))
        planes = np.take_along_axis(picture, channels[..., None], axis=2)
    else:
        planes = {
            "bgr8": picture,
            "rgb8": picture[..., ::-1],
            "bgra8": np.dstack([picture, grey]),
            "rgba8": np.dstack([picture[..., ::-1], grey]),
            "mono8": grey,
            "mono16": np.dstack([grey, grey]),
            "yuv422": np.dstack([chroma, y]),
            "yuv422_yuy2": np.dstack([y, chroma]),
        }[encoding]
    rows = np.pad(planes.reshape(height, -1), ((0, 0), (0, padding)))
    return Image(
        height=height, width=width, encoding=encoding, step=rows.shape[1], data=rows.tobytes()
    )


def share_found(expected, message):
    """Of the two largest boxes that are sure."""
    wanted = report_from_message(expected).detections
    sure = wanted.boxes[wanted.scores > 0.9]
    assert len(sure) >= 2
    largest = sure[np.argsort(-sure[:, 2:].prod(axis=1))[:2]]
    return (ious(largest, report_from_message(message).detections.boxes).max(axis=1) > 0.6).mean()


def test_without_a_camera_it_says_so(perception, probe):
    status = probe.status(f"{NODE}: node", "No camera topic matches '/cams/*'", seconds=LOADING_S)
    assert status.level == "ERROR"


def test_an_h264_topic_gives_the_detections_of_its_pictures(camera, probe, picture, h264_encoder):
    expected = camera("still").found().report(compressed(picture))
    video, encode, sent = camera("video").found(), h264_encoder(), []
    encode(picture)  # A subscriber joins after a keyframe.
    sending = probe.node.create_timer(
        0.2, lambda: sent.append(video.send(CompressedImage(format="h264", data=encode(picture))))
    )
    probe.until(lambda: len(video.reports) >= 4)
    assert all(share_found(expected, report) == 1 for report in video.reports)
    assert {stamp_ns(report.header.stamp) for report in video.reports} <= {*sent[2:]}
    sending.callback = lambda: video.send(CompressedImage(format="h264", data=b"junk"))
    assert int(video.status("not h264 video").values["corrupt"]) > 0


def test_every_kind_of_topic_is_found_and_used_once(camera, probe, picture):
    unwanted = [
        camera("both", "image_raw"),
        camera("both", "depth/image_raw"),
        camera("drawn", "annotated/compressed"),
    ]
    other_car = probe.node.create_publisher(Image, "/car2/front/image_raw", 1)
    both = camera("both")
    nested = camera("car1/front", "image_rect_color", qos_profile_sensor_data)
    assert both.found().report(compressed(picture)).camera == "cams/both"
    small = cv2.resize(picture, (300, 400))
    geometry = nested.found().report(raw(small, "rgb8")).geometry
    assert (geometry.width, geometry.height) == (300, 400)
    publishers = [other_car, *(each.publisher for each in unwanted)]
    probe.until(lambda: not any(each.get_subscription_count() for each in publishers))


def test_every_encoding_gives_the_same_detections(camera, picture):
    plain, packed = camera("plain", "image_raw").found(), camera("packed").found()
    expected = plain.report(raw(picture))
    boxes = report_from_message(expected).detections.boxes
    exact = [plain.report(raw(picture, name, 7)) for name in ("rgb8", "bgra8", "rgba8")]
    for message in (*exact, packed.report(compressed(picture, ".png"))):
        np.testing.assert_allclose(report_from_message(message).detections.boxes, boxes, atol=0.5)
    bayers = [f"bayer_{pattern}8" for pattern in ("rggb", "bggr", "gbrg", "grbg")]
    for name in ("mono8", "mono16", "yuv422", "yuv422_yuy2", *bayers):
        assert share_found(expected, plain.report(raw(picture, name))) == 1, name
    assert share_found(expected, packed.report(compressed(picture))) == 1

    assert any(row.coarse.values for row in expected.detections)
    count, size = len(expected.detections), len(serialize_message(expected))
    expected.detections = []
    assert (size - len(serialize_message(expected))) / count < 300


def test_a_small_rectified_image_has_its_lens_from_p(camera, probe, picture):
    info = CameraInfo(width=1280, height=720, distortion_model="plumb_bob", d=[-0.3, 0.1])
    info.k = np.array([900.0, 0, 640, 0, 900, 360, 0, 0, 1])
    info.p = np.array([800.0, 0, 640, 0, 0, 800, 360, 0, 0, 0, 1, 0])
    once = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    infos = probe.node.create_publisher(CameraInfo, "/cams/rect/camera_info", once)
    infos.publish(info)
    rect = camera("rect", "image_rect/compressed").found()
    probe.until(infos.get_subscription_count)
    geometry = probe.until(lambda: (g := rect.report(compressed(picture)).geometry).k[0] and g)
    assert (geometry.k[0], geometry.k[2], list(geometry.d)) == (400, 319.75, [])

    rect.report(compressed(picture), time.time_ns() + 6 * 10**9)
    assert rect.status("no pose for frame").values["calibration"] == "lens only"


def test_corrupt_frames_and_wrong_stamps_are_named_and_stop_nothing(camera, probe, picture):
    flawed = camera("flawed").found()
    stamped = flawed.report(compressed(picture), stamp=0)
    assert abs(stamp_ns(stamped.header.stamp) - time.time_ns()) < 200e9

    sending = probe.node.create_timer(0.2, lambda: flawed.send(CompressedImage(data=b"junk"), 0))
    assert "stamps are zero" in flawed.status("frames that can't be read: not a JPEG").message
    sending.callback = lambda: flawed.send(CompressedImage(), time.time_ns() + 7200 * 10**9)
    assert int(flawed.status("s from this node's clock").values["corrupt"]) > 0
    sending.cancel()
    assert flawed.report(compressed(picture)).detections

    probe.node.destroy_publisher(flawed.publisher)
    assert flawed.status("Nobody publishes").level == "ERROR"
    assert camera("flawed").found().report(compressed(picture)).detections


def test_a_threshold_changes_while_it_runs_and_an_empty_frame_is_reported(camera, probe, picture):
    tuned = camera("tuned").found()
    assert probe.set(NODE, "perception.min_score", 1.0).successful
    assert all(row.score == 1 for row in tuned.report(compressed(picture)).detections)
    assert not tuned.report(compressed(np.zeros_like(picture))).detections
    assert probe.set(NODE, "perception.min_score", 0.3).successful


def test_frames_that_dds_loses_are_counted(camera, perception):
    lossy = camera("lossy", qos=qos_profile_sensor_data).found()
    timer = lossy.probe.node.create_timer(0.1, lambda: lossy.send(CompressedImage()))
    lossy.status(where=lambda status: int(status.values["received"]) > 1)
    timer.cancel()
    perception.send_signal(signal.SIGSTOP)
    for _ in range(2000):
        lossy.send(CompressedImage())
    perception.send_signal(signal.SIGCONT)
    timer.reset()
    assert int(lossy.status("DDS loses").values["lost"]) > 0


@pytest.mark.skipif(not find_spec("vision_msgs"), reason="needs vision_msgs")
def test_boxes_from_another_detector_become_reports_and_load_no_network(running, probe):
    from vision_msgs.msg import Detection2D, Detection2DArray, ObjectHypothesisWithPose

    box, guess = Detection2D(), ObjectHypothesisWithPose()
    guess.hypothesis.class_id, guess.hypothesis.score = "bus", 0.8
    box.results, box.bbox.size_x, box.bbox.size_y = [guess], 40.0, 20.0
    box.bbox.center.position.x, box.bbox.center.position.y = 100.0, 50.0
    own = Camera(probe, "own", "detections", kind=Detection2DArray, rig="boxes")
    images = probe.node.create_publisher(Image, "/boxes/own/image_raw", 1)
    options = ["-r", "__ns:=/boxes_site", "-p", "topics:=/boxes/*", "-p", "detect:=false"]
    with running("reid_ros.ros.perception_node", "--ros-args", *options) as process:
        (row,) = own.found().report(Detection2DArray(detections=[box])).detections
        assert not images.get_subscription_count()
        assert not re.search("openvino|torch", Path(f"/proc/{process.pid}/maps").read_text())
    assert (row.box.x, row.box.y, row.box.width, row.label.value) == (80, 40, 40, row.label.BUS)


@pytest.fixture
def slow_perception(running):
    options = ["-r", "__ns:=/slow_site", "-p", "topics:=/slow/*", "-p", "device:=cpu"]
    with running("reid_ros.ros.perception_node", "--ros-args", *options, "-p", "models:=large"):
        yield


@pytest.mark.usefixtures("slow_perception")
def test_under_overload_each_camera_gets_its_share_of_fresh_frames(probe, picture):
    busy = [Camera(probe, f"busy{index}", rig="slow").found() for index in range(3)]
    image = compressed(picture)
    sent = [[] for _ in busy]

    def send():
        # The first is five times as fast as the others.
        for index in (0, 0, 0, 0, 0, 1, 2):
            sent[index].append(busy[index].send(image))

    probe.node.create_timer(0.05, send)
    probe.until(lambda: min(len(each.reports) for each in busy) >= 4, seconds=300)
    status = probe.status("/slow_site/perception: slow/busy0", "can't keep up")
    assert "reid adapt" in status.message
    assert int(status.values["dropped"]) > 0
    counts = [len(each.reports) for each in busy]
    assert max(counts) <= 1.5 * min(counts) + 2
    # A queue would be at the first few frames by now.
    newest = stamp_ns(busy[0].reports[-1].header.stamp)
    assert sent[0].index(newest) > len(sent[0]) / 3
