import random
import tracemalloc

import numpy as np
import pytest

from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.cameras.site import Site
from reid_ros.errors import InputError
from reid_ros.labels import LABELS
from reid_ros.recordings.boxes_csv import BoxesCsv

SIZE = {"width": 640, "height": 480}
LENS = SIZE | {"k": [500, 0, 320, 0, 500, 240, 0, 0, 1]}
AHEAD = "-0.5,0.5,-0.5,0.5"
START_NS = 1703001600013294001


def opened(tmp_path, rows, cameras=None, poses=(), warn=pytest.fail):
    path, poses_path = tmp_path / "boxes.csv", tmp_path / "poses.csv"
    path.write_text("\n".join(["stamp_ns,camera,x,y,w,h,score,label", *rows]))
    poses_path.write_text("\n".join(["stamp_ns,camera,x,y,z,qx,qy,qz,qw", *poses]))
    site = Site(CamerasFile(cameras=cameras or {"north": SIZE, "south": SIZE}))
    return BoxesCsv(path, site, poses_path, warn)


def content(boxes):
    return [
        (frame.camera, frame.stamp_ns, [part.tolist() for part in vars(frame.detections).values()])
        for frame in boxes.frames()
    ]


def labels(boxes):
    return [[LABELS[label] for label in frame.detections.labels] for frame in boxes.frames()]


def test_rows_become_images_and_gaps_become_empty_ones(tmp_path):
    boxes = opened(tmp_path, [f"{s},north,1,2,3,4,0.9,Car" for s in (600, 100, 200, 300, 100)])
    counts = [(frame.stamp_ns, len(frame.detections)) for frame in boxes.frames()]
    assert counts == [(100, 2), (200, 1), (300, 1), (400, 0), (500, 0), (600, 1)]
    assert (boxes.count, list(boxes.cameras)) == (6, ["north"])


def test_a_night_without_boxes_gives_a_hundred_empty_images(tmp_path):
    boxes = opened(tmp_path, [f"{s},north,1,2,3,4,0.9,car" for s in (0, 10, 20, 10**15)])
    assert boxes.count == len(content(boxes)) == 104


def test_any_order_of_rows_and_every_reading_give_the_same_images(tmp_path):
    pick = random.Random(0).choice
    rows = [
        f"{pick(range(300))},{pick(['north', 'south'])},{pick('12')},2,3,4,0.{pick('89')},"
        + pick(LABELS)
        for _ in range(4500)
    ]
    boxes = opened(tmp_path, rows)
    images = content(boxes)
    assert images == content(boxes) == content(opened(tmp_path, sorted(rows)))
    assert images == sorted(images, key=lambda image: (image[1], image[0]))
    assert sum(len(scores) for _, _, (_, scores, _) in images) == 4500


def test_the_rows_are_not_kept_in_memory(tmp_path):
    path, site = tmp_path / "boxes.csv", Site(CamerasFile(cameras={"north": SIZE}))
    rows = (f"{START_NS + row // 10},north,11,12,13,14,0.9,car" for row in range(20_000))
    path.write_text("\n".join(["stamp_ns,camera,x,y,w,h,score,label", *rows]))
    tracemalloc.start()
    boxes = BoxesCsv(path, site, None, pytest.fail)
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert boxes.count == 2000
    assert kept < 20_000 * 20


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,nort,1,2,3,4,0.9,car", "line 2502: .* Did you mean 'north'"),
        ("1,north,1,2,-3,4,0.9,car", "line 2502: w must be above 0"),
        ("1,north,1,2,3,4,90,car", "line 2502: score must lie between 0 and 1"),
        ("1,north,1,2,3,4,0.9,", "line 2502: label must not be empty"),
        ('1,north,1,2,3,4,0.9,"car\n2,north,1,2,3,4,0.9,car', "line 2502: .* quote is not closed"),
        (f"{2**63 - 1},north,1,2,3,4,0.9,car", "line 2502: stamp_ns must be before"),
    ],
)
def test_a_wrong_row_is_named_before_any_image_is_given(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        opened(tmp_path, [*(f"{s},north,1,2,3,4,0.9,car" for s in range(2500)), row])


def test_too_many_boxes_for_one_image_are_refused(tmp_path):
    with pytest.raises(InputError, match="north has over 1000 boxes"):
        opened(tmp_path, ["1,north,1,2,3,4,0.9,car"] * 1001)


def test_labels_are_names_in_any_case_aliases_or_cocos_numbers(tmp_path):
    names = ["Car", "van", "SUV", "vehicle", "2", "2.0", "LORRY", "7", "5", "3", "0", "1"]
    boxes = opened(tmp_path, [f"{s},north,1,2,3,4,0.9,{name}" for s, name in enumerate(names)])
    expected = [*["car"] * 6, "truck", "truck", "bus", "motorcycle", "pedestrian", "bicycle"]
    assert labels(boxes) == [[name] for name in expected]


def test_numbers_that_look_like_cocos_91_ids_get_a_warning(tmp_path):
    warnings = []
    opened(tmp_path, ["1,north,1,2,3,4,0.9,3"], warn=warnings.append)
    [warning] = warnings
    assert "3 is taken for a motorcycle" in warning


@pytest.mark.parametrize(
    ("name", "expected"), [("person", ["bicycle"]), ("pedestrian", ["bicycle", "pedestrian"])]
)
def test_a_person_on_a_bicycle_is_its_rider_but_a_pedestrian_is_not(tmp_path, name, expected):
    rows = ["1,north,100,140,60,60,0.9,bicycle", f"1,north,115,100,30,85,0.8,{name}"]
    assert labels(opened(tmp_path, rows)) == [expected]


def test_rows_without_area_or_of_other_classes_are_skipped_with_one_warning(tmp_path):
    cells = ["3,4,0.9,car", "0,4,0.9,car", "3,0,0.9,bus", "3,4,0.9,dog", "3,4,0.9,9"]
    rows, warnings = [f"{s},north,1,2,{rest}" for s, rest in enumerate(cells)], []
    assert labels(opened(tmp_path, rows, warn=warnings.append)) == [["car"], [], [], [], []]
    [warning] = warnings
    assert "skipped 4 rows, the first on line 3: 2 with a w or h of 0" in warning
    assert "2 whose class ('9', 'dog')" in warning


@pytest.mark.parametrize(
    ("rows", "message"), [([], "has no boxes"), (["1,north,1,2,3,4,0.9,dog"], "no boxes: .*'dog'")]
)
def test_a_file_that_leaves_no_box_is_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        opened(tmp_path, rows)


@pytest.mark.parametrize("first", [0, START_NS // 10**9, START_NS // 10**6, START_NS // 10**3])
def test_stamps_in_other_units_and_fractions_pass_unchanged(tmp_path, first):
    boxes = opened(tmp_path, [f"{first + n},north,0.1,0.2,0.01,0.02,0.9,car" for n in range(30)])
    box = [[[0.1, 0.2, 0.01, 0.02]], [0.9], [0]]
    assert content(boxes) == [("north", first + n, box) for n in range(30)]


def test_a_decomposed_accent_names_the_same_camera(tmp_path):
    boxes = opened(tmp_path, ["1,su\u0308d,1,2,3,4,0.9,car"], {"s\u00fcd": SIZE})
    assert list(boxes.cameras) == ["s\u00fcd"]


def test_a_camera_with_a_clock_offset_arrives_at_the_sites_time(tmp_path):
    rows = f"{60 * 10**9},a,1,2,3,4,0.9,car", "5,b,1,2,3,4,0.9,car"
    boxes = opened(tmp_path, rows, {"a": SIZE | {"clock_offset_s": -60}, "b": SIZE})
    assert [(f.camera, f.arrival_ns) for f in boxes.frames()] == [("a", 0), ("b", 5)]


def test_each_image_has_its_pose_whatever_the_order_of_rows_and_the_other_clocks(tmp_path):
    cameras = {"a": LENS | {"clock_offset_s": -60}, "b": LENS}
    steps = [(name, n * 10**9, n) for n in range(100) for name in cameras]
    rows = [f"{stamp},{name},1,2,3,4,0.9,car" for name, stamp, _ in steps]
    poses = [f"{stamp},{name},{x},0,2,{AHEAD}" for name, stamp, x in reversed(steps)]
    boxes = opened(tmp_path, rows, cameras, poses)
    frames = [*boxes.frames(), *boxes.frames()]
    places = [frame.geometry.pose.translation for frame in frames]
    np.testing.assert_allclose(places, [(f.stamp_ns / 1e9, 0, 2) for f in frames], atol=1e-9)


def test_a_wrong_pose_is_named(tmp_path):
    with pytest.raises(InputError, match=r"poses.csv, line 2: qw must complete a quaternion"):
        opened(tmp_path, ["1,north,1,2,3,4,0.9,car"], poses=["1,north,0,0,2,0,0,90,0"])


def test_poses_of_a_misspelt_camera_get_a_warning(tmp_path):
    poses, warnings = [f"{s},North,0,0,2,{AHEAD}" for s in (1, 2)], []
    opened(tmp_path, ["1,north,1,2,3,4,0.9,car"], poses=poses, warn=warnings.append)
    [warning] = warnings
    assert "line 2: unknown camera 'North'. Did you mean 'north'?" in warning
