import cv2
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


K = np.array([[500.5, 0, 320], [0, 501, 240], [0, 0, 1]])
D = (-0.3, 0.1, 1e-5, 0.002, 0.05)
SAMPLE = {"image_width": 640, "image_height": 480, "camera_matrix": K}
CHAIN = """\
cam0:
  cam_overlaps: [1]
  camera_model: pinhole
  intrinsics: [500.5, 501, 320, 240]
  distortion_model: radtan
  distortion_coeffs: [-0.3, 0.1, 1.0e-05, 0.002]
  resolution: [640, 480]
  rostopic: /north/image_raw
cam1:
  T_cn_cnm1: [[1, 0, 0, -0.1], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
  camera_model: pinhole
  intrinsics: [300, 300, 400, 300]
  distortion_model: equidistant
  distortion_coeffs: [0.01, 0.02, 0.03, 0.04]
  resolution: [800, 600]
  rostopic: /car1/front/image_raw/compressed
"""


def saved_by_opencv(path, values):
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    for name, value in values.items():
        if isinstance(value, list):
            storage.startWriteStruct(name, cv2.FILE_NODE_SEQ | cv2.FILE_NODE_FLOW)
            for item in value:
                storage.write("", item)
            storage.endWriteStruct()
        else:
            storage.write(name, np.array([value], float) if isinstance(value, tuple) else value)
    storage.release()
    return path


def three_ways(file):
    """The camera `north` from the file alone, from its folder and through a cameras file."""
    cameras = file.parent.with_name("cameras.yaml")
    cameras.write_text(f"cameras: {{north: {{calibration: lenses/{file.name}}}}}")
    return [read_cameras_file(path).cameras["north"] for path in (file, file.parent, cameras)]


@pytest.mark.parametrize(
    ("values", "model", "d"),
    [
        (SAMPLE | {"distortion_coefficients": D, "flags": 0}, "plumb_bob", D),
        ({"cameraResolution": [640, 480], "cameraMatrix": K, "dist_coeffs": D}, "plumb_bob", D),
        (SAMPLE | {"distCoeffs": (*D, 1, 2, 3, *[0] * 6)}, "rational_polynomial", (*D, 1, 2, 3)),
        (SAMPLE | {"distortion_coefficients": D[:4], "fisheye_model": 1}, "equidistant", D[:4]),
        (SAMPLE | {"distortion_coefficients": D[:4], "fisheye_model": 0}, "plumb_bob", D[:4]),
    ],
)
def test_opencvs_file_serves_wherever_camera_calibrations_does(lenses, values, model, d):
    for entry in three_ways(saved_by_opencv(lenses / "north.yaml", values)):
        assert (entry.width, entry.height, entry.lens.model, entry.lens.d) == (640, 480, model, d)
        np.testing.assert_array_equal(entry.lens.k, K)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (SAMPLE | {"D": D[:4]}, "may be a fisheye's or a plain lens's"),
        (SAMPLE | {"D": (*D, *[0.1] * 7)}, "thin prism"),
        (SAMPLE | {"lens_errors": D}, "no distortion_coefficients"),
        ({"K": K, "D": D}, "image_width: Field required"),
        ({"M1": K, "D1": D, "M2": K, "D2": D}, "stereo pair"),
    ],
)
def test_an_opencv_file_that_leaves_the_lens_in_doubt_is_refused(tmp_path, values, message):
    with pytest.raises(InputError, match=message):
        read_cameras_file(saved_by_opencv(tmp_path / "north.yaml", values))


def test_kalibrs_cameras_are_named_by_their_topics(lenses):
    chain = (lenses / "north.yaml").rename(lenses / "camchain.yaml")
    chain.write_text(CHAIN)
    for entry in three_ways(chain):
        assert (entry.width, entry.lens.model, entry.lens.d) == (640, "plumb_bob", D[:4])
        np.testing.assert_array_equal(entry.lens.k, K)
    front = read_cameras_file(chain).cameras["car1/front"]
    assert (front.height, front.lens.model, front.pose) == (600, "equidistant", None)


def test_a_chain_that_is_named_after_one_of_its_cameras_keeps_the_others(lenses):
    (lenses / "north.yaml").write_text(CHAIN)
    assert list(read_cameras_file(lenses).cameras) == ["north", "car1/front"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pinhole", "omni", "cam0: the model omni-radtan is not supported"),
        ("equidistant", "fov", "cam1: the model pinhole-fov is not supported"),
        ("car1/front", "north", "cam0 and cam1 are both the camera 'north'"),
        ("/north", "/east", "north: .* has no such camera, only east, car1/front"),
    ],
)
def test_a_chain_that_cannot_be_used_says_why(lenses, tmp_path, old, new, message):
    (lenses / "north.yaml").write_text(CHAIN.replace(old, new))
    (tmp_path / "cameras.yaml").write_text(
        "cameras: {north: &a {calibration: lenses/north.yaml}, car1/front: *a}"
    )
    with pytest.raises(InputError, match=message):
        read_cameras_file(tmp_path / "cameras.yaml")


def test_two_files_for_one_camera_are_refused(lenses):
    (lenses / "camchain.yaml").write_text(CHAIN)
    with pytest.raises(InputError, match="both calibrate 'north'"):
        read_cameras_file(lenses)
