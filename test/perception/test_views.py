from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import torchvision

from reid_ros.cameras.frame import frame_of
from reid_ros.cameras.site import Site
from reid_ros.models.preprocessing import Preprocessing
from reid_ros.perception.views import Viewer

HEADER = SimpleNamespace(stamp=SimpleNamespace(sec=1, nanosec=0), frame_id="")
NEEDED = Preprocessing(width=640, height=360, stride=8)


def frame(camera, data):
    image = SimpleNamespace(header=HEADER, format="jpeg", data=data)
    return frame_of(f"/{camera}/image_raw/compressed", image, 1, Site())


def encoded(suffix, width=1280, height=720):
    picture = np.zeros((height, width, 3), np.uint8)
    picture[200:300, 400:600] = 255
    return cv2.imencode(suffix, picture)[1].tobytes()


def test_a_jpeg_is_decoded_no_larger_than_needed_and_boxes_keep_their_pixels():
    [view] = Viewer(NEEDED).views([frame("a", encoded(".jpg"))])
    assert (view.picture.shape, view.size) == ((360, 640, 3), (1280, 720))
    assert view.crops(np.array([[400.0, 200, 200, 100]]))[0].min() > 200
    assert view.sharp_picture.shape == (720, 1280, 3)


@pytest.mark.parametrize("device", [None, "cpu"])
def test_a_corrupt_or_huge_image_costs_its_batch_no_other(device):
    whole = encoded(".jpg")
    contents = {
        "jpeg": whole,
        "png": encoded(".png"),
        "small": encoded(".jpg", 800, 600),
        "cut": whole[:100],
        "hollow": whole[:700],
        "huge": encoded(".png", 9000, 8),
    }
    viewer = Viewer(NEEDED, device)
    views = viewer.views([frame(*item) for item in contents.items()])
    assert [view.size for view in views] == [(1280, 720), (1280, 720), (800, 600)]
    assert viewer.corrupt == {"cut": 1, "hollow": 1, "huge": 1}
    assert "over the limit of 8192" in viewer.faults["huge"]


def test_a_torchvision_without_a_jpeg_decoder_is_no_obstacle(monkeypatch):
    monkeypatch.delattr(torchvision.io, "decode_jpeg", raising=False)
    [view] = Viewer(NEEDED, "cpu").views([frame("a", encoded(".jpg"))])
    assert view.picture.shape == (720, 1280, 3)
