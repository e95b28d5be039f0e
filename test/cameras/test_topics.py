import pytest

from reid_ros.cameras.topics import (
    BOXES,
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    IMAGE,
    VEHICLES,
    box_topics,
    camera_name,
    image_topics,
    is_video_format,
    unused_topics,
)

FFMPEG = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
GRAPH = {
    "/north/image_raw": IMAGE,
    "/north/image_raw/compressed": COMPRESSED_IMAGE,
    "/north/image_raw/compressedDepth": COMPRESSED_IMAGE,
    "/north/image_raw/zstd": COMPRESSED_IMAGE,
    "/north/image_raw/ffmpeg": FFMPEG,
    "/north/aligned_depth_to_color/image_raw": IMAGE,
    "/car1/front/image_rect_color": IMAGE,
    "/car1/front/image_mono": IMAGE,
    "/car1/depth/image_raw": IMAGE,
    "/reid/north/annotated/compressed": COMPRESSED_IMAGE,
    "/north/camera_info": CAMERA_INFO,
}


@pytest.mark.parametrize(
    ("topic", "name"),
    [
        ("/north/image_raw/compressed", "north"),
        ("/car1/front/image_raw", "car1/front"),
        ("/image_raw", "camera"),
        ("/camera_info", "camera"),
    ],
)
def test_a_camera_is_named_after_its_namespace(topic, name):
    assert camera_name(topic) == name


def test_each_camera_is_used_once_and_other_pictures_never():
    assert image_topics(GRAPH) == {
        "north": "/north/image_raw/compressed",
        "car1/front": "/car1/front/image_rect_color",
    }
    assert unused_topics(GRAPH) == {}


def test_a_pattern_limits_the_cameras():
    assert list(image_topics(GRAPH, "/car1/*, /car2/*")) == ["car1/front"]


@pytest.mark.parametrize("topic", ["/depthai/image_raw", "/depth_camera/color/image_raw"])
def test_a_depth_cameras_colour_picture_is_used(topic):
    assert list(image_topics({topic: IMAGE}).values()) == [topic]


def test_a_compressed_topic_beside_the_raw_one_is_no_second_camera():
    graph = {"/north/color/image": IMAGE, "/north/color/compressed": COMPRESSED_IMAGE}
    assert image_topics(graph) == {"north/color": "/north/color/image"}


def test_a_second_view_in_one_namespace_is_named():
    [reason] = unused_topics({"/pole/left": IMAGE, "/pole/right": IMAGE}).values()
    assert "/pole/left is not used" in reason
    assert "namespace of its own" in reason


def test_video_streams_are_named_with_the_way_to_decode_them():
    graph = {
        "/a/image_raw/ffmpeg": FFMPEG,
        "/b/image_raw/foxglove": "foxglove_msgs/msg/CompressedVideo",
        "/c/image_compressed": COMPRESSED_IMAGE,
    }
    videos = ["/c/image_compressed"]
    assert image_topics(graph, videos=videos) == {}
    a, b, c = unused_topics(graph, videos=videos).values()
    assert "-r in/ffmpeg:=/a/image_raw/ffmpeg -r out:=/a/image_raw" in a
    assert "in_transport:=foxglove" in b
    assert "H.264" in c
    formats = "h264", "H.265", "hevc", "jpeg", "rgb8; jpeg compressed bgr8"
    assert list(map(is_video_format, formats)) == [True, True, True, False, False]


def test_a_detectors_topic_belongs_to_the_camera_above_it_and_ours_to_none():
    graph = {
        "/north/camera_info": CAMERA_INFO,
        "/north/yolo/detections": BOXES,
        "/south/detections": BOXES,
        "/reid/vehicles": VEHICLES,
        "/reid/north/boxes": BOXES,
    }
    assert box_topics(graph) == {"north": "/north/yolo/detections", "south": "/south/detections"}


def test_a_lone_detector_belongs_to_the_lone_camera():
    graph = {"/north/camera_info": CAMERA_INFO, "/detections_output": BOXES}
    assert box_topics(graph) == {"north": "/detections_output"}
