import pytest

from reid_ros.cameras.topics import COMPRESSED_IMAGE, IMAGE, camera_name, image_topics

GRAPH = {
    "/north/image_raw": IMAGE,
    "/north/image_raw/compressed": COMPRESSED_IMAGE,
    "/north/image_raw/compressedDepth": COMPRESSED_IMAGE,
    "/car1/front/image_rect_color": IMAGE,
    "/car1/front/image_mono": IMAGE,
    "/car1/depth/image_raw": IMAGE,
    "/reid/north/annotated/compressed": COMPRESSED_IMAGE,
    "/north/camera_info": "sensor_msgs/msg/CameraInfo",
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


def test_a_pattern_limits_the_cameras():
    assert list(image_topics(GRAPH, "/car1/*, /car2/*")) == ["car1/front"]
