import json

import cv2
import numpy as np
import pytest

from reid_ros.errors import InputError
from training.data.checks import check_readable
from training.data.layouts import read_dataset

JPEG = cv2.imencode(".jpg", np.zeros((8, 12, 3), np.uint8))[1].tobytes()
VERI_XML = """<?xml version="1.0" encoding="gb2312" ?>
<TrainingImages><!-- 车辆 --><Items>
<Item imageName="0001_c001_00016450_0.jpg" vehicleID="0001" cameraID="c001" colorID="5" typeID="1"/>
</Items></TrainingImages>""".encode("gb2312")


def made(folder, *pictures, **texts):
    for name, content in (dict.fromkeys(pictures, JPEG) | texts).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def summary(records):
    return [(record.identity, record.camera, dict(record.labels)) for record in records]


def test_vehicle_id_has_three_subsets_and_its_attributes(tmp_path):
    files = {
        "train_test_split/train_list.txt": "0000001 7\r\n0000002 8\r\n\r\n",
        "attribute/color_attr.txt": "7 2\n",
        "attribute/model_attr.txt": "7 110\n8 4\n",
    } | {f"train_test_split/test_list_{n}.txt": f"{n:07} {n}\n" for n in (800, 1600, 2400)}
    dataset = read_dataset(made(tmp_path, **files))
    assert dataset.train[0].source == tmp_path / "image/0000001.jpg"
    assert summary(dataset.train) == [
        ("7", "", {"colour": "2", "model": "110"}),
        ("8", "", {"model": "4"}),
    ]
    first = {name: subset.records[0].identity for name, subset in dataset.tests.items()}
    assert first == {"small": "800", "medium": "1600", "large": "2400"}


def test_veri_has_fixed_queries_and_labels_in_a_chinese_encoding(tmp_path):
    pictures = [
        "image_train/0001_c001_00016450_0.jpg",
        "image_test/0002_c003_00084280_0.jpg",
        "image_query/0002_c002_00030600_0.jpg",
    ]
    dataset = read_dataset(made(tmp_path, *pictures, **{"train_label.xml": VERI_XML}))
    assert summary(dataset.train) == [("0001", "c001", {"colour": "5", "type": "1"})]
    assert summary(dataset.tests["test"].records) == [("0002", "c003", {})]
    assert summary(dataset.tests["test"].queries) == [("0002", "c002", {})]


def test_markets_layout_leaves_out_junk_and_keeps_distractors_apart(tmp_path):
    pictures = [
        *("bounding_box_train/0000_c1s1_000151_01.jpg", "query/0003_c12s1_000001_00.jpg"),
        *(f"bounding_box_test/{name}_c2s1_000001_00.jpg" for name in ("-1", "0000", "0003")),
    ]
    dataset = read_dataset(made(tmp_path, *pictures))
    assert summary(dataset.train) == [("0", "c1", {})]
    assert summary(dataset.tests["test"].records) == [("distractor", "c2", {}), ("3", "c2", {})]
    assert summary(dataset.tests["test"].queries) == [("3", "c12", {})]


@pytest.mark.parametrize(
    ("train", "test", "rest"),
    [("train_list", "test_3000", ""), ("train_list_start0", "test_3000_id", ".jpg 0 9")],
)
def test_veri_wild_is_read_with_the_lists_of_either_release(tmp_path, train, test, rest):
    lists = {
        "vehicle_info": "id/image;Camera ID;Time;Model;Type;Color\n"
        "00001/000001;23;2018-03-01 10:00:00;Audi;SUV;white\n00002/000002;5\n00002/000003;6\n",
        train: f"00001/000001{rest}\n",
        test: f"00002/000002{rest}\n",
        f"{test}_query": f"00002/000003{rest}\n",
    }
    files = {f"train_test_split/{name}.txt": text for name, text in lists.items()}
    dataset = read_dataset(made(tmp_path, **files))
    assert dataset.train[0].source == tmp_path / "images/00001/000001.jpg"
    labels = {"make": "audi", "type": "suv", "colour": "white"}
    assert summary(dataset.train) == [("00001", "23", labels)]
    assert summary(dataset.tests["small"].queries) == [("00002", "6", {})]


def test_ai_city_has_its_identities_in_its_xml_and_no_test_side(tmp_path):
    xml = VERI_XML.replace(b"0001_c001_00016450_0", b"000001")
    made(tmp_path, "image_train/000001.jpg", "image_test/000001.jpg", **{"train_label.xml": xml})
    dataset = read_dataset(tmp_path)
    assert (summary(dataset.train), dataset.tests) == ([("0001", "c001", {})], {})


@pytest.mark.parametrize("inner", ["VeRi", "veri/VeRi"])
def test_a_data_set_is_found_in_the_folder_that_it_was_unpacked_into(tmp_path, inner):
    parts = {"train": "0001_c001_", "test": "0002_c001_", "query": "0002_c002_"}
    made(tmp_path, *(f"{inner}/image_{part}/{name}.jpg" for part, name in parts.items()))
    assert summary(read_dataset(tmp_path).train) == [("0001", "c001", {})]


def test_folders_are_identities_and_stray_files_do_not_count(tmp_path):
    made(tmp_path, "007/a.JPG", "007/._a.jpg", "7/day/b.png", ".cache/c.jpg", "7/notes.txt")
    assert [record.identity for record in read_dataset(tmp_path).train] == ["007", "7"]


def test_a_csv_file_from_a_spreadsheet_is_read(tmp_path):
    text = (
        "\ufeffPath;Identity;Camera;Color;Split\r\na\\1.jpg;007;north;Red;train\r\n2.jpg;7;;;Test"
    )
    dataset = read_dataset(made(tmp_path, **{"list.csv": text}) / "list.csv")
    assert dataset.train[0].source == tmp_path / "a/1.jpg"
    assert summary(dataset.train) == [("007", "north", {"colour": "red"})]
    assert summary(dataset.test_records()) == [("7", "", {})]


def test_coco_glass_gives_boxes_and_the_viewpoint_if_it_is_one(tmp_path):
    names = ["front_glass", "back_glass", "wheel"]
    coco = {
        "images": [{"id": n, "file_name": f"{n}.jpg"} for n in range(3)],
        "categories": [{"id": n, "name": name} for n, name in enumerate(names)],
        "annotations": [
            {"image_id": image, "category_id": category, "bbox": [1, 2, 3, 4]}
            for image, category in [(0, 1), (0, 2), (1, 0), (1, 1), (2, 2)]
        ],
    }
    records = read_dataset(made(tmp_path, **{"annotations.json": json.dumps(coco)})).train
    assert [record.labels.get("viewpoint") for record in records] == ["back", None, None]
    assert [len(record.windshields) for record in records] == [1, 2, 0]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "has no pictures to train on"),
        ({"a.jpg": JPEG}, r"a\.jpg is in no identity's folder"),
        ({"train/van/a.jpg": JPEG, "test/van/b.jpg": JPEG}, "both sides of the split: van"),
        ({"train_test_split/train_list.txt": "1 1"}, r"test_list_800\.txt is missing"),
        ({"train_test_split/test_list_800.txt": "1 1\n2"}, "line 2: expected two numbers"),
        ({"image_train/0001_c001_1_0.jpg": JPEG}, "image_test has no pictures"),
        ({"image_train/000001.jpg": JPEG}, "AI City's layout needs that file"),
        ({"bounding_box_train/a.jpg": JPEG}, "expected a name like 0001_c1s1"),
        ({"a/image_train/x": "", "b/bounding_box_train/x": ""}, "several data sets: a, b"),
        ({"train_all/1.jpg": JPEG, "gallery/2.jpg": JPEG}, "look like the sides of a split"),
        ({"images/train/car.jpg": JPEG}, r"car\.jpg: expected a name like"),
        ({"crops.csv": "path,viewpoint\na.jpg,rear"}, "line 2: viewpoint must be"),
        ({"crops.csv": "path,identity\na.jpg,1\n./a.jpg,2"}, "line 3: path must not stand twice"),
        ({"labels.csv": "stamp_ns,camera,identity,x,y,w,h"}, "no bag/"),
        ({"annotations.json": "{"}, r"annotations\.json: Invalid JSON"),
    ],
)
def test_a_wrong_layout_is_named(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        read_dataset(made(tmp_path, **files))


def test_every_unreadable_picture_is_named(tmp_path):
    made(tmp_path, "1/good.jpg", **{"1/empty.jpg": "", "2/text.jpg": "<html>"})
    with pytest.raises(InputError, match=r"(?s)empty\.jpg is not.*text\.jpg is not"):
        check_readable(read_dataset(tmp_path).train)


def test_the_real_crops_have_their_published_sizes(real_data):
    crops = read_dataset(real_data / "data/two_camera_crops")
    assert (len(crops.train), len(crops.test_records())) == (1014, 120)
    assert len({record.identity for record in crops.records()}) == 567
    types = read_dataset(real_data / "data/vehicle_types").train
    assert (len(types), len({record.labels["type"] for record in types})) == (4800, 6)
    glass = read_dataset(real_data / "data/windshields")
    assert (len(glass.train), len(glass.test_records())) == (400, 100)
    assert all(record.source.is_file() for record in glass.records())


def test_a_real_scene_gives_one_crop_for_each_label_that_counts(real_data):
    lines = (real_data / "scenes/v2i/labels.csv").read_text().splitlines()
    counted = [line.split(",") for line in lines if line.endswith(",0")]
    records = read_dataset(real_data / "scenes/v2i").train
    found = sorted((str(record.stamp_ns), record.camera, record.identity) for record in records)
    assert found == sorted(tuple(row[:3]) for row in counted)
