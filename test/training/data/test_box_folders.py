import json

import numpy as np
import pytest
from PIL import Image

from reid_ros.errors import InputError
from training.data.box_folders import pictures_in, read_boxes

YOLO = "1 0.25 0.5 0.3 0.2\n"
VOC = """<annotation><object><name>bus</name>
<bndbox><xmin>20</xmin><ymin>40</ymin><xmax>80</xmax><ymax>60</ymax></bndbox></object></annotation>"""
COCO = {
    "images": [{"id": 7, "file_name": "a.b.jpg"}],
    "categories": [{"id": 3, "name": "bus"}],
    "annotations": [{"image_id": 7, "category_id": 3, "bbox": [20, 40, 60, 20]}],
}
LAYOUTS = {
    "ultralytics": (
        "images/train",
        {"labels/train/a.b.txt": YOLO, "data.yaml": "names: {0: car, 1: bus}"},
    ),
    "roboflow": ("train/images", {"train/labels/a.b.txt": YOLO, "data.yaml": "names: [car, bus]"}),
    "darknet": ("obj", {"obj/a.b.txt": YOLO, "obj.names": "car\nbus\n"}),
    "notepad": (".", {"a.b.txt": f"\ufeff{YOLO[:-1]}\r\n\r\n", "classes.txt": "\ufeffcar\r\nbus"}),
    "outline": (".", {"a.b.txt": "1 0.1 0.4 0.4 0.45 0.3 0.6", "classes.txt": "car\nbus"}),
    "voc": ("JPEGImages", {"Annotations/a.b.xml": VOC}),
    "coco": ("train2017", {"annotations/instances.json": json.dumps(COCO), "notes.json": "[]"}),
}


def read(folder, place, files, **options):
    (folder / place).mkdir(parents=True, exist_ok=True)
    Image.new("RGB", (200, 100)).save(folder / place / "a.b.jpg", **options)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, newline="")
    [picture] = read_boxes(folder, pictures_in(folder))
    return picture


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_box(layout, tmp_path):
    picture = read(tmp_path, *LAYOUTS[layout])
    assert picture.names == ["bus"]
    np.testing.assert_allclose(picture.boxes, [[20, 40, 60, 20]])


def test_an_empty_file_means_an_empty_road_and_no_file_means_unlabelled(tmp_path):
    assert not read(tmp_path, ".", {}).annotated
    assert read(tmp_path, ".", {"a.b.txt": ""}).annotated


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.b.txt": YOLO}, "line 1: class 1 has no name"),
        ({"a.b.txt": "0 50 50 60 20", "classes.txt": "car"}, "fractions of the picture"),
        ({"a.b.txt": "0 0,5 0,5 0,1 0,1", "classes.txt": "car"}, "line 1: expected"),
        ({"a.b.txt": "0 nan 0.5 0.1 0.1", "classes.txt": "car"}, "not a finite number"),
        ({"classes.txt": "car", "data.yaml": "names: [bus]"}, "list different classes"),
        ({"a.b.xml": VOC[:40]}, "not a Pascal VOC file"),
        ({"boxes.json": '{"bbox": 1}'}, "boxes.json"),
        ({"b.jpg": "text"}, "can't be read as a picture"),
    ],
)
def test_a_bad_file_is_named(files, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, ".", files)


def test_a_photo_that_is_turned_by_its_tag_is_refused(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    with pytest.raises(InputError, match="EXIF"):
        read(tmp_path, ".", {}, exif=exif)
