import pytest

from reid_ros.cameras.routing import route
from reid_ros.cameras.topics import (
    BOXES,
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    COMPRESSED_VIDEO,
    FFMPEG_PACKET,
    FIX,
    IMAGE,
    IMU,
    REPORTS,
    VEHICLES,
)
from reid_ros.troubles import Level

GRAPH = {
    "/north/image_raw": IMAGE,
    "/north/image_raw/compressed": COMPRESSED_IMAGE,
    "/north/image_raw/compressedDepth": COMPRESSED_IMAGE,
    "/north/image_raw/zstd": COMPRESSED_IMAGE,
    "/north/image_raw/ffmpeg": FFMPEG_PACKET,
    "/north/aligned_depth_to_color/image_raw": IMAGE,
    "/car1/front/image_rect_color": IMAGE,
    "/car1/front/image_mono": IMAGE,
    "/car1/depth/image_raw": IMAGE,
    "/reid/north/annotated/compressed": COMPRESSED_IMAGE,
    "/north/camera_info": CAMERA_INFO,
}


@pytest.mark.parametrize(
    ("topic", "info", "name"),
    [
        ("/north/image_raw/compressed", "/north/camera_info", "north"),
        ("/north/image_raw/compressed", "/north/image_raw/camera_info", "north"),
        ("/north/picture", "/north/picture/camera_info", "north"),
        ("/north/picture/compressed", "/north/picture/camera_info", "north"),
        ("/car1/front/image_raw", "/car1/front/camera_info", "car1/front"),
        ("/image_raw", "/camera_info", "camera"),
    ],
)
def test_a_camera_is_named_after_its_namespace_and_its_info_lies_beside_or_below(topic, info, name):
    kind = COMPRESSED_IMAGE if topic.endswith("compressed") else IMAGE
    routes = route({topic: kind, info: CAMERA_INFO})
    assert (routes.pictures, routes.lenses) == ({name: topic}, {name: info})


def test_each_camera_is_used_once_and_other_pictures_never():
    routes = route(GRAPH)
    assert routes.pictures == {
        "north": "/north/image_raw/compressed",
        "car1/front": "/car1/front/image_rect_color",
    }
    assert routes.skipped == []


def test_the_colour_picture_is_preferred_to_the_sensors_mosaic():
    graph = {f"/north/image_{form}/compressed": COMPRESSED_IMAGE for form in ("raw", "color")}
    assert route(graph).pictures == {"north": "/north/image_color/compressed"}


def test_a_pattern_limits_the_cameras():
    assert list(route(GRAPH, "/car1/*, /car2/*").pictures) == ["car1/front"]


@pytest.mark.parametrize("topic", ["/depthai/image_raw", "/depth_camera/color/image_raw"])
def test_a_depth_cameras_colour_picture_is_used(topic):
    assert list(route({topic: IMAGE}).pictures.values()) == [topic]


@pytest.mark.parametrize(
    "topic",
    [
        "/yolo/dbg_image",
        "/north/result_image",
        "/north/semantic_segmentation/image",
        "/ouster/range_image",
        "/ouster/nearir_image",
        "/lidar/image",
    ],
)
def test_debug_segmentation_and_lidar_pictures_are_named_and_used_only_on_request(topic):
    routes = route(GRAPH | {topic: IMAGE})
    assert routes.pictures == route(GRAPH).pictures
    [skipped] = routes.skipped
    assert (skipped.text.split()[0], skipped.level) == (topic, Level.NOTE)
    assert list(route(GRAPH | {topic: IMAGE}, topic).pictures.values()) == [topic]


def test_a_camera_on_a_lidars_mast_is_one_if_it_has_a_lens():
    graph = {"/lidar_mast/image_raw": IMAGE, "/lidar_mast/camera_info": CAMERA_INFO}
    assert list(route(graph).pictures) == ["lidar_mast"]


def test_a_compressed_topic_beside_the_raw_one_is_no_second_camera():
    graph = {"/north/color/image": IMAGE, "/north/color/compressed": COMPRESSED_IMAGE}
    assert route(graph).pictures == {"north/color": "/north/color/image"}


def test_a_second_view_in_one_namespace_is_named():
    [skipped] = route({"/pole/left": IMAGE, "/pole/right": IMAGE}).skipped
    assert "/pole/left is not used" in skipped.text
    assert "namespace of its own" in skipped.text


def test_video_topics_are_cameras_and_a_package_that_they_lack_is_named():
    graph = {"/a/image_raw/ffmpeg": FFMPEG_PACKET, "/b/image_raw/foxglove": COMPRESSED_VIDEO}
    assert route(graph).pictures == dict(zip("ab", graph, strict=True))
    routes = route(graph, installed=lambda kind: kind != COMPRESSED_VIDEO)
    [skipped] = routes.skipped
    assert list(routes.pictures) == ["a"]
    assert skipped.text == "/b/image_raw/foxglove needs the ROS package foxglove_msgs."


def test_theora_is_named_with_the_way_to_decode_it():
    [skipped] = route({"/a/image_raw/theora": "theora_image_transport/msg/Packet"}).skipped
    assert "-r in/theora:=/a/image_raw/theora -r out:=/a/image_raw" in skipped.text


def test_a_camera_is_taken_by_its_stream_its_pictures_its_reports_or_its_boxes_in_that_order():
    graph = {f"/{camera}/image_raw": IMAGE for camera in "ab"}
    reports = {camera: f"/reid/{camera}/detections" for camera in "abc"}
    graph |= dict.fromkeys(reports.values(), REPORTS)
    graph |= {f"/{camera}/detections": BOXES for camera in "abcd"}
    routes = route(graph, reports=reports, streams=["a"])
    assert [list(each) for each in (routes.pictures, routes.reports, routes.boxes)] == [
        *(["b"], ["c"], ["d"])
    ]
    assert list(route(graph, detect=False).perceived.values()) == [
        f"/{camera}/detections" for camera in "abcd"
    ]


def test_a_detectors_topic_belongs_to_the_camera_above_it_and_ours_to_none():
    graph = {
        "/north/camera_info": CAMERA_INFO,
        "/north/yolo/detections": BOXES,
        "/south/detections": BOXES,
        "/reid/vehicles": VEHICLES,
        "/reid/north/boxes": BOXES,
    }
    assert route(graph).boxes == {"north": "/north/yolo/detections", "south": "/south/detections"}


def test_a_lone_detector_belongs_to_the_lone_camera():
    graph = {"/north/camera_info": CAMERA_INFO, "/detections_output": BOXES}
    assert route(graph).boxes == {"north": "/detections_output"}


def test_a_drivers_namespace_is_no_vehicle_but_one_with_a_camera_is():
    drivers = {"/ublox_gps_node/fix": FIX, "/vectornav/imu": IMU}
    assert route(drivers | {"/front/image_raw": IMAGE}).navigation == dict.fromkeys(drivers, "")
    fleet = {
        f"/{car}{topic}": kind
        for car in ("car1", "car2")
        for topic, kind in (drivers | {"/front/image_raw": IMAGE}).items()
    }
    assert route(fleet).navigation == {
        f"/{car}{topic}": car for car in ("car1", "car2") for topic in drivers
    }
