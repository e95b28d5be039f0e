import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.lens import Lens
from reid_ros.cameras.pose import Pose

K = np.array([[1000.0, 0, 640], [0, 1000, 360], [0, 0, 1]])


def looking_north(x=0.0, y=0.0, down_deg=45):
    rotation = Rotation.from_euler("x", -90 - down_deg, degrees=True).as_matrix()
    return CameraGeometry(1280, 720, Lens(K), Pose(np.array([x, y, 10.0]), rotation))


def test_a_camera_10_m_up_and_45_degrees_down_looks_10_m_ahead():
    middle = np.array([[640.0, 360]])
    np.testing.assert_allclose(looking_north().ground_points(middle), [[0, 10]], atol=1e-9)
    np.testing.assert_allclose(looking_north().ground_points(middle, 2), [[0, 8]], atol=1e-9)


def test_the_sky_is_nowhere_on_the_ground():
    assert np.isnan(looking_north(down_deg=5).ground_points(np.array([[640.0, 0]]))).all()


@pytest.mark.parametrize("scale", [1, -3e-4])
@pytest.mark.parametrize("place", [(5.0, -3.0), (412_345.0, 5_612_345.0)])
def test_a_homography_gives_back_the_camera_that_made_it(scale, place):
    camera = looking_north(*place, down_deg=25)
    rotation = camera.pose.rotation.T
    to_pixels = K @ np.column_stack([rotation[:, :2], -rotation @ (0, 0, 10)])
    shift = np.array([[1, 0, place[0]], [0, 1, place[1]], [0, 0, 1]])
    flat = CameraGeometry(1280, 720, homography=scale * shift @ np.linalg.inv(to_pixels))
    np.testing.assert_allclose(flat.origin, [*place, 10], atol=1e-3, rtol=0)
    roof = np.array([[place[0] + 3, place[1] + 25, 1.5]])
    np.testing.assert_allclose(flat.pixels(roof), camera.pixels(roof), atol=0.01)


def test_a_smaller_image_of_the_same_view_sees_the_same_ground():
    full, half = looking_north(), looking_north().resized(640, 360)
    expected = full.ground_points(np.array([[1000.5, 600.5]]))
    np.testing.assert_allclose(half.ground_points(np.array([[500.0, 300]])), expected)
