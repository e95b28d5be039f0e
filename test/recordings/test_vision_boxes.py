import json

import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.cameras.site import Site
from reid_ros.cli.replay import replay
from reid_ros.errors import InputError
from reid_ros.recordings.bag_types import ROSBAGS, known_types
from reid_ros.recordings.boxes_csv import BoxFrame
from reid_ros.recordings.sources import open_source
from reid_ros.recordings.vision_boxes import box_frame_of

NEW = ROSBAGS.new
OLD_LAYOUT = {
    "ObjectHypothesisWithPose": "int64 id\nfloat64 score",
    "BoundingBox2D": "geometry_msgs/Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "Detection2D": "ObjectHypothesisWithPose[] results\nBoundingBox2D bbox",
    "Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
}
HEADER = ROSBAGS.header(10**9, "north")


def jazzy(*guesses):
    pose = ROSBAGS.pose((0, 0, 0), (0, 0, 0, 1))
    pose = NEW("geometry_msgs/PoseWithCovariance", pose=pose, covariance=np.zeros(36))
    results = [
        NEW(
            "vision_msgs/ObjectHypothesisWithPose",
            hypothesis=NEW("vision_msgs/ObjectHypothesis", class_id=name, score=score),
            pose=pose,
        )
        for name, score in guesses
    ]
    centre = NEW("vision_msgs/Pose2D", position=NEW("vision_msgs/Point2D", x=100, y=50), theta=0)
    box = NEW("vision_msgs/BoundingBox2D", center=centre, size_x=40, size_y=20)
    return NEW("vision_msgs/Detection2D", header=HEADER, results=results, bbox=box, id="")


def read(tmp_path, detections, store=None, cameras=("north",)):
    store, kind = store or known_types(), "vision_msgs/msg/Detection2DArray"
    with Writer(tmp_path / "bag", version=8, storage_plugin=StoragePlugin.MCAP) as bag:
        connection = bag.add_connection("/north/detections", kind, typestore=store)
        message = store.types[kind](HEADER, detections)
        bag.write(connection, 10**9 + 5, store.serialize_cdr(message, kind))
    site = Site(CamerasFile(cameras={name: {"width": 640, "height": 480} for name in cameras}))
    [frame] = open_source([tmp_path / "bag"], site).frames
    return frame


def test_a_bags_boxes_are_read_by_name_or_number_and_others_are_dropped(tmp_path):
    guesses = [[("Car", 0.9)], [("person", 0.9)], [("2", 0.2), ("7", 0.6)], [], [("0", 0.8)]]
    guesses += [[("dog", 0.9)], [("9", 0.9)]]
    frame = read(tmp_path, [jazzy(*guess) for guess in guesses])
    assert (frame.camera, frame.stamp_ns, frame.arrival_ns) == ("north", 10**9, 10**9 + 5)
    assert frame.detections.boxes.tolist() == [[80, 40, 40, 20]] * 4
    assert frame.detections.scores.tolist() == [0.9, 0.9, 0.6, 0.8]
    assert frame.detections.labels.tolist() == [0, 4, 1, 4]


def test_the_layout_from_before_humble_is_read(tmp_path):
    store = get_typestore(Stores.ROS2_FOXY)
    for name, text in OLD_LAYOUT.items():
        store.register(get_types_from_msg(text, f"vision_msgs/msg/{name}"))
    result, box, detection, _ = (store.types[f"vision_msgs/msg/{name}"] for name in OLD_LAYOUT)
    centre = store.types["geometry_msgs/msg/Pose2D"](100, 50, 0)
    found = read(tmp_path, [detection([result(5, 0.7)], box(centre, 40, 20))], store).detections
    assert (found.boxes.tolist(), found.labels.tolist()) == ([[80, 40, 40, 20]], [2])


@pytest.mark.parametrize(
    ("score", "count", "cameras", "message"),
    [
        (90, 1, ["north"], "score that is not between 0 and 1"),
        (0.9, 1001, ["north"], "over 1000 boxes"),
        (0.9, 1, [], "need the size of the camera 'north'"),
    ],
)
def test_boxes_that_cannot_be_used_say_why(tmp_path, score, count, cameras, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, [jazzy(("car", score))] * count, cameras=cameras)


def test_dropped_classes_and_numbers_taken_as_cocos_are_noted():
    detections = [jazzy((name, 0.9)) for name in ("van", "dog", "3")]
    message = NEW("vision_msgs/Detection2DArray", header=HEADER, detections=detections)
    notes = []
    frame = box_frame_of("north", "/north/detections", message, 10**9, Site(), notes.append)
    assert frame.detections.labels.tolist() == [0, 3]
    dropped, numbered = notes
    assert "/north/detections: dropping boxes of the class 'dog'" in dropped
    assert "'3' for a motorcycle" in numbered


def test_a_camera_with_only_boxes_is_read_beside_those_with_images(rewrite):
    def change(topic, message):
        if topic != "/northeast/image_raw/compressed":
            return [(topic, message)]
        cars = [jazzy(("car", 0.9))]
        boxes = NEW("vision_msgs/Detection2DArray", header=message.header, detections=cars)
        return [("/northeast/detections", boxes)]

    frames = list(open_source([rewrite(change)], Site()).frames)
    boxed = [frame for frame in frames if isinstance(frame, BoxFrame)]
    assert (len(frames), [frame.camera for frame in boxed]) == (30, ["northeast"] * 10)
    assert all(frame.geometry.calibrated for frame in frames)


def test_a_dropped_class_reaches_the_summary(tmp_path):
    read(tmp_path, [jazzy(("car", 0.9)), jazzy(("dog", 0.9))])
    (tmp_path / "cameras.yaml").write_text("cameras: {north: {width: 640, height: 480}}")
    replay([tmp_path / "bag"], tmp_path / "out", cameras=tmp_path / "cameras.yaml")
    troubles = json.loads((tmp_path / "out/summary.json").read_text())["troubles"]
    assert any("dropping boxes of the class 'dog'" in trouble["text"] for trouble in troubles)
