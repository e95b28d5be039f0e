from dataclasses import replace

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.site import Site
from reid_ros.core.report import Descriptors
from reid_ros.messages.moment import moment_from_message
from reid_ros.messages.report import BadReportError, report_from_message
from reid_ros.perception.reporter import Reporter
from reid_ros.pipeline import Pipeline
from reid_ros.recordings.sources import open_source
from reid_ros.ros.builder import moment_to_message, report_to_message
from reid_ros.settings import PerceptionSettings, Settings


def over_the_wire(message):
    return deserialize_message(serialize_message(message), type(message))


def assert_same_table(ours, theirs):
    for name, column in vars(theirs).items():
        np.testing.assert_allclose(getattr(ours, name), column, atol=1e-3, rtol=0, err_msg=name)


@pytest.fixture(scope="module")
def frames(boxes_scene):
    site = Site(read_cameras_file(boxes_scene / "cameras.yaml"))
    return list(open_source([boxes_scene / "boxes.csv"], site).frames)[:40]


@pytest.fixture
def report(frames):
    frame = max(frames, key=lambda frame: len(frame.detections))
    plain = Reporter(PerceptionSettings(), run_id=2**62).report(
        frame.camera, frame.stamp_ns, frame.geometry, frame.detections
    )
    random, count = np.random.default_rng(0), len(plain.track_ids)
    coarse, fine = (
        Descriptors.of(name, random.normal(size=(count, width)).astype("f"), np.full(count, 10**18))
        for name, width in (("coarse", 128), ("fine", 64))
    )
    return replace(plain, coarse=coarse, fine=fine, truncated=random.random((count, 4)) < 0.5)


def test_a_report_arrives_as_it_was_sent(report):
    arrived = report_from_message(over_the_wire(report_to_message(report, "map")))
    assert (arrived.camera, arrived.stamp_ns, arrived.run_id) == (
        report.camera,
        report.stamp_ns,
        2**62,
    )
    assert_same_table(arrived.detections, report.detections)
    assert_same_table(arrived.geometry.pose, report.geometry.pose)
    np.testing.assert_array_equal(arrived.geometry.lens.k, report.geometry.lens.k)
    np.testing.assert_array_equal(arrived.truncated, report.truncated)
    np.testing.assert_array_equal(arrived.fine.values, report.fine.values)
    np.testing.assert_array_equal(arrived.fine.scales, report.fine.scales)


@pytest.mark.parametrize(
    "homography", [None, np.array([[1, 0, 4e5], [0, 1, 5e6 + 0.01], [0, 0, 1]])]
)
def test_a_camera_without_a_lens_arrives_as_it_was_sent(report, homography):
    sent = replace(report, geometry=CameraGeometry(640, 480, homography=homography))
    arrived = report_from_message(over_the_wire(report_to_message(sent, "map"))).geometry
    assert (arrived.lens, arrived.pose) == (None, None)
    np.testing.assert_array_equal(arrived.homography, homography)


def test_a_vehicle_costs_under_300_bytes(report):
    message = report_to_message(report, "map")
    full = len(serialize_message(message))
    message.detections = []
    assert (full - len(serialize_message(message))) / len(report.track_ids) < 300


def test_a_report_with_nan_is_refused(report):
    message = report_to_message(report, "map")
    message.detections[0].box.x = float("nan")
    with pytest.raises(BadReportError, match="not finite"):
        report_from_message(message)


def test_a_list_arrives_as_it_was_sent(frames):
    *_, moment = Pipeline(Settings(), None).run(frames)
    arrived = moment_from_message(over_the_wire(moment_to_message(moment, "map")))
    assert len(moment.vehicles) > 3
    assert (arrived.stamp_ns, arrived.cameras) == (moment.stamp_ns, moment.cameras)
    moment.vehicles.covariances[:, :2, 2:] = moment.vehicles.covariances[:, 2:, :2] = 0
    assert_same_table(arrived.vehicles, moment.vehicles)
    order = np.argsort(moment.observations.vehicle_ids, kind="stable")
    ours = arrived.observations[np.argsort(arrived.observations.vehicle_ids, kind="stable")]
    assert_same_table(ours, moment.observations[order])
