import pytest

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.errors import InputError


def read(tmp_path, name, fields):
    path = tmp_path / "cameras.yaml"
    path.write_text(f"cameras:\n  {name}: {{width: 640, height: 480, {fields}}}\n")
    return read_cameras_file(path)


@pytest.mark.parametrize("name", ["01", "no", "1.10", "car1/front"])
def test_a_camera_keeps_its_name_as_written(tmp_path, name):
    assert list(read(tmp_path, name, "").cameras) == [name]


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("k: [1, 2, 3]", "cameras.north.k: .*9 items"),
        ("translation: [0, 0, 5]", "both translation and rotation_xyzw"),
        ("translation: [0, 0, 5], rotation_xyzw: [0, 30, 90, 0]", "quaternion of length 1"),
        ("homography: [1, 0, 0, 1, 0, 0, 0, 0, 1]", "singular"),
        ("homografy: []", "cameras.north: .*Did you mean 'homography'"),
        ("K: []", "write 'K' in lower case"),
    ],
)
def test_a_wrong_entry_is_named(tmp_path, fields, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, "north", fields)
