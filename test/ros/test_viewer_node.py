"""The real viewer node and the example, fed with a list that fusion made of a site at UTM size."""

import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import yaml
from sensor_msgs.msg import CompressedImage
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from reid_ros.cameras.pose import Pose
from reid_ros.colours import vehicle_colour
from reid_ros.fusion.fusion import Fusion
from reid_ros.msg import MergedVehicleArray, VehicleDetectionArray
from reid_ros.pipeline import Pipeline
from reid_ros.ros.builder import header_message, moment_to_message, report_to_message
from reid_ros.ros.graph import qos_of
from reid_ros.settings import FusionSettings, Settings

ROOT = Path(__file__).parents[2]
UTM = Pose(np.array([500_000.0, 5_700_000.0, 0]), np.eye(3))


@pytest.fixture(scope="module")
def viewer(running):
    with running("reid_ros.ros.viewer_node", "--ros-args", "-r", "__ns:=/reid") as process:
        yield process


@pytest.fixture(scope="module")
def fused(scene_reports):
    """The fullest list, and the report that gave it most."""
    reports = [
        (r.stamp_ns, replace(r, geometry=replace(r.geometry, pose=UTM @ r.geometry.pose)))
        for r in scene_reports[:40]
    ]
    pipeline = Pipeline(Settings(), None)
    pipeline.fusion = Fusion.of(FusionSettings(), first_id=2**52)
    moment = max(pipeline.fuse(reports), key=lambda moment: len(moment.observations))
    index = np.bincount(moment.observations.cameras).argmax()
    camera, seen = moment.cameras[index], moment.observations[moment.observations.cameras == index]
    report = next(r for _, r in reports if (r.camera, r.stamp_ns) == (camera, seen.stamps_ns[0]))
    return moment, report, seen


@pytest.fixture
def site(viewer, fused, probe):
    """Sends that list again and again, with that report and its image."""
    (moment, report, seen), node = fused, probe.node
    jpeg = cv2.imencode(".jpg", np.zeros((720, 1280, 3), np.uint8))[1].tobytes()
    image = CompressedImage(header=header_message(report.stamp_ns, "eye"), format="jpeg", data=jpeg)

    inputs = [
        node.create_publisher(CompressedImage, f"/{report.camera}/image_raw/compressed", 5),
        node.create_publisher(VehicleDetectionArray, f"/reid/{report.camera}/detections", 5),
        node.create_publisher(MergedVehicleArray, "/reid/vehicles", 5),
    ]
    messages = [image, report_to_message(report, "map"), moment_to_message(moment, "map")]
    node.create_timer(0.2, lambda: [p.publish(m) for p, m in zip(inputs, messages, strict=True)])

    @contextmanager
    def listening(kind, topic, good=lambda message: True):
        """Gives the first good message."""
        got = []
        subscription = node.create_subscription(kind, topic, got.append, qos_of(topic, 5))
        try:
            probe.until(lambda: any(map(good, got)))
            yield next(filter(good, got))
        finally:
            node.destroy_subscription(subscription)

    def pulled():
        return [publisher.get_subscription_count() for publisher in inputs]

    return SimpleNamespace(
        moment=moment,
        report=report,
        seen=seen,
        until=probe.until,
        listening=listening,
        pulled=pulled,
    )


def shows_boxes(image, seen, scale):
    picture = cv2.imdecode(np.frombuffer(image.data, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]
    nearest = np.argmax(seen.boxes[:, 1] + seen.boxes[:, 3])
    x, y = np.round(seen.boxes[nearest, :2] * scale).astype(int)
    around = picture[max(y - 20, 0) : y + 20, max(x - 5, 0) : x + 40].astype(int)
    return (np.abs(around - vehicle_colour(seen.vehicle_ids[nearest])).max(axis=2) < 40).sum() > 30


def test_markers_lie_near_their_frames_origin_and_pull_no_images(site):
    def complete(message):
        return any(marker.ns == "sightings" for marker in message.markers)

    with site.listening(MarkerArray, "/reid/markers", complete) as message:
        site.until(lambda: site.pulled() == [0, 1, 1])
    with site.listening(TFMessage, "/tf_static") as frames:
        (link,) = frames.transforms
    clearing, *markers = message.markers
    assert clearing.action == Marker.DELETEALL
    assert all(marker.lifetime.sec > 0 for marker in markers)
    assert len({(marker.ns, marker.id) for marker in markers}) == len(markers)
    assert {marker.header.frame_id for marker in markers} == {link.child_frame_id}
    assert link.header.frame_id == "map"

    boxes, listed = [m for m in markers if m.ns == "vehicles"], site.moment.vehicles
    places = np.array([(box.pose.position.x, box.pose.position.y) for box in boxes])
    shift = link.transform.translation
    assert np.abs(places).max() < 300
    np.testing.assert_allclose(places + np.array([shift.x, shift.y]), listed.states[:, :2], 0, 1e-3)
    colours = [tuple(round(255 * c) for c in (b.color.r, b.color.g, b.color.b)) for b in boxes]
    assert colours == [vehicle_colour(id_) for id_ in listed.ids]


def test_a_picture_is_drawn_only_while_someone_looks(site):
    topic = f"/reid/{site.report.camera}/annotated/compressed"
    with site.listening(CompressedImage, topic) as image:
        assert image.header == header_message(site.report.stamp_ns, "eye")
        assert shows_boxes(image, site.seen, 1)
    site.until(lambda: site.pulled() == [0, 0, 0])


def test_both_layouts_show_topics_and_a_frame_that_exist(site, viewer):
    rviz = yaml.safe_load((ROOT / "config/intersection.rviz").read_text())["Visualization Manager"]
    panels = yaml.safe_load((ROOT / "config/intersection.foxglove.json").read_text())["configById"]
    markers, mosaic = (shown["Topic"]["Value"] for shown in rviz["Displays"] if "Topic" in shown)
    assert list(panels["3D!site"]["topics"]) == [markers]
    assert panels["Image!pictures"]["imageMode"]["imageTopic"] == mosaic
    with (
        site.listening(MarkerArray, markers) as message,
        site.listening(CompressedImage, mosaic, lambda image: shows_boxes(image, site.seen, 0.5)),
    ):
        frame = message.markers[0].header.frame_id
        assert rviz["Global Options"]["Fixed Frame"] == panels["3D!site"]["followTf"] == frame
    libraries = Path(f"/proc/{viewer.pid}/maps").read_text()
    assert "libtorch" not in libraries
    assert "libopenvino" not in libraries


def test_vision_msgs_carry_the_merged_ids(site):
    msg = pytest.importorskip("vision_msgs.msg")
    listed, seen = site.moment.vehicles, site.seen
    with site.listening(msg.Detection3DArray, "/reid/detections_3d") as message:
        assert [int(detection.id) for detection in message.detections] == listed.ids.tolist()
        box = message.detections[0].bbox
        assert (box.center.position.y, box.size.x) == (listed.states[0, 1], listed.sizes[0, 0])
    topic = f"/reid/{site.report.camera}/detections_2d"
    with site.listening(msg.Detection2DArray, topic) as message:
        boxes = {int(detection.id): detection.bbox for detection in message.detections}
        assert boxes.keys() == set(seen.vehicle_ids)
        box, (x, _, width, _) = boxes[seen.vehicle_ids[0]], seen.boxes[0]
        assert (box.center.position.x, box.size_x) == pytest.approx((x + width / 2, width))


def test_the_example_prints_each_vehicle(site, running, tmp_path):
    out, listed = tmp_path / "out.txt", site.moment.vehicles
    command = sys.executable, ROOT / "examples/print_vehicles.py"
    with out.open("w") as file, running(*command, python=False, stdout=file):
        site.until(lambda: out.read_text().count("\n") >= len(listed))
    for id_, (x, y) in zip(listed.ids, listed.states[:, :2], strict=True):
        assert f" {id_} at ({x:.1f}, {y:.1f})" in out.read_text()
