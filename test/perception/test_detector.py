from dataclasses import replace

import cv2
import numpy as np
import pytest

from reid_ros.core.boxes import ious
from reid_ros.models.bundle import in_torch, load_models
from reid_ros.perception.detector import Detector
from reid_ros.perception.views import View
from reid_ros.recordings.bag import Bag


@pytest.fixture(scope="module")
def view(rendered_scene):
    frame = next(Bag(rendered_scene / "bag").frames())
    return View(frame, frame.geometry, frame.picture(), frame.picture().shape[1::-1])


def showing(view, picture):
    return replace(view, picture=picture, size=picture.shape[1::-1])


@pytest.mark.parametrize("models", [load_models(), in_torch(load_models())], ids=["int8", "torch"])
def test_pictures_of_any_aspect_share_a_batch_and_give_the_same_vehicles(models, view):
    tall = cv2.copyMakeBorder(view.picture, 0, 700, 0, 0, cv2.BORDER_CONSTANT)
    wide = cv2.copyMakeBorder(view.picture, 0, 0, 0, 1300, cv2.BORDER_CONSTANT)
    views = [view, showing(view, tall), showing(view, wide)]
    plain, *others = Detector(models["detector"], "cpu").detect(views, 0.3)
    largest = plain.boxes[plain.scores > 0.8]
    largest = largest[np.argsort(-largest[:, 2])[:2]]
    assert len(largest) == 2
    for found in others:
        assert ious(largest, found.boxes).max(axis=1).min() > 0.6


@pytest.mark.parametrize("shape", [(1, 1), (720, 1280), (8, 8000), (8000, 8)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_blank_picture_of_any_shape_shows_nothing(shape, level, view):
    blank = showing(view, np.full((*shape, 3), level, np.uint8))
    assert not len(Detector(load_models()["detector"], "cpu").detect([blank], 0.3)[0])
