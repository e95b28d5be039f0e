import cv2
import numpy as np
import pytest

from reid_ros.cameras.lens import Lens

K = np.array([[800.0, 0, 630], [0, 820, 350], [0, 0, 1]])
POINTS = np.random.default_rng(0).uniform((-0.6, -0.4, 1), (0.6, 0.4, 2), (50, 3))


@pytest.mark.parametrize(
    ("model", "d"),
    [
        ("plumb_bob", ()),
        ("plumb_bob", (-0.45, 0.27, 0.002, -0.001, 0.01)),
        ("rational_polynomial", (0.5, -0.1, 0.001, 0.002, 0.02, 0.8, 0.03, 0.01)),
        ("equidistant", (-0.02, 0.003, 0.001, -0.0002)),
    ],
)
def test_a_lens_projects_as_opencv_does_and_casts_the_same_rays_back(model, d):
    project = cv2.fisheye.projectPoints if model == "equidistant" else cv2.projectPoints
    expected = project(POINTS[:, None], np.zeros(3), np.zeros(3), K, np.array(d))[0][:, 0]
    lens = Lens(K, d, model)
    np.testing.assert_allclose(lens.pixels(POINTS), expected, atol=1e-6)
    rays = lens.rays(expected)
    np.testing.assert_allclose(rays / rays[:, 2:], POINTS / POINTS[:, 2:], atol=1e-5)


def test_a_fisheye_sees_past_90_degrees():
    ray = Lens(K, (), "equidistant").rays(np.array([[630 + 800 * np.radians(100), 350]]))[0]
    assert np.degrees(np.arctan2(ray[0], ray[2])) == pytest.approx(100)


def test_a_point_behind_a_pinhole_has_no_pixel():
    assert np.isnan(Lens(K).pixels(np.array([[0.0, 0, -1]]))).all()
