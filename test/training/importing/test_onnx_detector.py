from pathlib import Path

import onnx
import pytest
import torch

from reid_ros.errors import InputError
from reid_ros.labels import BUS, CAR
from reid_ros.models.bundle import Model
from reid_ros.models.device_pictures import on_device
from reid_ros.models.runtime import load_runner
from reid_ros.perception.detector import Detector
from training.importing.onnx_detector import onnx_detector_card
from training.importing.request import Request

RED_SQUARE = [128, 64, 64, 64]


def imported(path, picture, **wishes):
    card = onnx_detector_card(Request(path, "detector", **wishes), picture, [])
    return Model(card.model_copy(update={"weights": Path(path).name}), Path(path).parent)


@pytest.mark.parametrize("layout", ["yolo", "yolov5", "end-to-end"])
def test_a_yolo_is_recognized_and_its_box_comes_back_out_of_the_letterbox(
    red_finder, street, layout
):
    model = imported(red_finder(layout), street)
    found = Detector(model, "cpu").in_picture(street, 0.5)
    assert (model.card.options["layout"], found.labels.tolist()) == (layout, [CAR])
    assert found.boxes[0] == pytest.approx(RED_SQUARE, abs=0.01)


@pytest.mark.parametrize("layout", ["rtdetr", "rtdetr-top", "rtdetr-deploy", "logits"])
def test_an_rt_detr_is_recognized_and_sees_the_picture_stretched(red_finder, street, layout):
    model = imported(red_finder(layout), street)
    found = Detector(model, "cpu").in_picture(street, 0.5)
    assert (model.card.options["layout"], found.labels.tolist()) == (layout, [CAR, CAR])
    assert sorted(found.boxes.round().tolist()) == [[128, 64, 64, 32], [128, 96, 64, 32]]


def test_a_fixed_batch_takes_any_number_of_pictures_also_from_a_device(red_finder, street):
    runner = load_runner(imported(red_finder("yolo", batch=2), street), "cpu")
    pictures = [street, street * 0, street]
    for given in (pictures, on_device(pictures, "cpu")):
        assert runner.on_pictures(given)[:, 0, 4 + CAR].round().tolist() == [1, 0, 1]


def test_a_yolo_of_any_size_needs_no_letterbox(red_finder, street):
    axes = {"images": {0: "batch", 2: "height", 3: "width"}, "output0": {0: "batch", 2: "anchors"}}
    path = red_finder("yolo", metadata={"stride": 32}, dynamic_axes=axes)
    model = imported(path, street, size=(128, 64), classes="dog,bus,cat")
    found = Detector(model, "cpu").in_picture(street, 0.5)
    assert (model.card.preprocessing.letterbox, found.labels.tolist()) == (None, [BUS])
    assert found.boxes[0] == pytest.approx(RED_SQUARE, abs=0.01)


@pytest.mark.parametrize(
    ("metadata", "wishes", "message"),
    [
        ({}, {}, "doesn't name its classes"),
        ({}, {"classes": "coco"}, "names 80 classes, and model.onnx has 3"),
        ({"names": ["a", "b", "c"]}, {}, "none of model.onnx's classes .*: a, b, c"),
        (None, {"classes": "van=tank"}, "unknown label 'tank'"),
        (None, {"size": (64, 64)}, "takes only 128x128"),
        (None, {"layout": "yolov5"}, "isn't boxes with scores from 0 to 1"),
        ({"task": "obb"}, {}, "task 'obb'"),
    ],
)
def test_what_would_give_wrong_boxes_is_refused(red_finder, street, metadata, wishes, message):
    with pytest.raises(InputError, match=message):
        imported(red_finder("yolo", metadata=metadata), street, **wishes)


def test_a_classifier_and_a_damaged_file_are_refused(exported, street):
    network = torch.nn.Sequential(torch.nn.AdaptiveAvgPool2d(1), torch.nn.Flatten())
    path = exported(network, (torch.zeros(1, 3, 32, 32),))
    with pytest.raises(InputError, match="no detector's layout"):
        imported(path, street)
    Path(path).write_text("<html>")
    with pytest.raises(InputError, match="is damaged"):
        imported(path, street)


def test_weights_beside_the_file_are_refused_since_no_hash_would_cover_them(red_finder, street):
    path = red_finder("yolo")
    onnx.save(onnx.load(path), path, save_as_external_data=True, size_threshold=0)
    with pytest.raises(InputError, match="keeps its weights in other files"):
        imported(path, street)
