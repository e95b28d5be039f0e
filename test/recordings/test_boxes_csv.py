import pytest

from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.cameras.site import Site
from reid_ros.errors import InputError
from reid_ros.recordings.boxes_csv import read_box_frames


def read(tmp_path, *rows):
    path = tmp_path / "boxes.csv"
    path.write_text("\n".join(["stamp_ns,camera,x,y,w,h,score,label", *rows]))
    return read_box_frames(path, Site(CamerasFile(cameras={"north": {"width": 9, "height": 9}})))


def test_rows_in_any_order_become_images_and_gaps_become_empty_ones(tmp_path):
    frames = read(tmp_path, *(f"{s},north,1,2,3,4,0.9,Car" for s in (600, 100, 200, 300, 100)))
    counts = [(frame.stamp_ns, len(frame.detections)) for frame in frames]
    assert counts == [(100, 2), (200, 1), (300, 1), (400, 0), (500, 0), (600, 1)]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,nort,1,2,3,4,0.9,car", "Did you mean 'north'"),
        ("1,north,1,2,0,4,0.9,car", "line 2: w must be above 0"),
        ("1,north,1,2,3,4,90,car", "line 2: score must lie between 0 and 1"),
        ("1,north,1,2,3,4,0.9,person", "line 2: label must be one of car"),
    ],
)
def test_a_wrong_row_is_named(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, row)


def test_too_many_boxes_for_one_image_are_refused(tmp_path):
    with pytest.raises(InputError, match="over 1000 boxes"):
        read(tmp_path, *["1,north,1,2,3,4,0.9,car"] * 1001)


def test_a_camera_with_a_clock_offset_arrives_at_the_sites_time(tmp_path):
    path = tmp_path / "boxes.csv"
    rows = f"{60 * 10**9},a,1,2,3,4,0.9,car", "5,b,1,2,3,4,0.9,car"
    path.write_text("\n".join(["stamp_ns,camera,x,y,w,h,score,label", *rows]))
    size = {"width": 9, "height": 9}
    site = Site(CamerasFile(cameras={"a": size | {"clock_offset_s": -60}, "b": size}))
    assert [(f.camera, f.arrival_ns) for f in read_box_frames(path, site)] == [("a", 0), ("b", 5)]
