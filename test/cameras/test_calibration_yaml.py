import numpy as np
import pytest

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.site import Site
from reid_ros.errors import InputError

CALIBRATION = """\
image_width: 640
image_height: 480
camera_name: narrow_stereo
camera_matrix:
  rows: 3
  cols: 3
  data: [500.5,   0.     , 320.,
           0.     , 501., 240.,
           0.     ,   0.     ,   1.     ]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.3, 0.1, 1e-3, 0.000000, 0.000000]
rectification_matrix: {rows: 3, cols: 3, data: [1, 0, 0, 0, 1, 0, 0, 0, 1]}
projection_matrix: {rows: 3, cols: 4, data: [450, 0, 318, 0, 0, 470, 241, 0, 0, 0, 1, 0]}
"""


@pytest.fixture
def lenses(tmp_path):
    (tmp_path / "lenses").mkdir()
    (tmp_path / "lenses/north.yaml").write_text(CALIBRATION)
    return tmp_path / "lenses"


def test_a_calibration_serves_alone_in_a_folder_and_in_the_cameras_file(lenses, tmp_path):
    (tmp_path / "cameras.yaml").write_text(
        "cameras: {north: {calibration: lenses/north.yaml, clock_offset_s: 2}}"
    )
    for path in (lenses / "north.yaml", lenses, tmp_path / "cameras.yaml"):
        entry = read_cameras_file(path).cameras["north"]
        assert (entry.width, entry.height, entry.lens.d) == (640, 480, (-0.3, 0.1, 0.001, 0, 0))
        np.testing.assert_array_equal(entry.lens.k, [[500.5, 0, 320], [0, 501, 240], [0, 0, 1]])
    assert entry.clock_offset_s == 2


def test_rectified_images_take_the_projection_matrix(lenses):
    lens = Site(read_cameras_file(lenses)).geometry("north", 0, rectified=True).lens
    assert (lens.k.tolist(), lens.d) == ([[450, 0, 318], [0, 470, 241], [0, 0, 1]], ())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("image_height: 480", "", "north.yaml: image_height: Field required"),
        ("500.5,", "0,", "positive focal lengths"),
        ("640", "9000", "width: .* less than or equal to 8192"),
    ],
)
def test_a_wrong_calibration_is_named(lenses, old, new, message):
    (lenses / "north.yaml").write_text(CALIBRATION.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_cameras_file(lenses / "north.yaml")
