from dataclasses import replace

import cv2
import numpy as np
import pytest

from reid_ros.calibration.fit import fit_camera
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.lens import Lens

UTM = (691_000, 5_334_000)
ELSEWHERE = np.array([[0.0, 0], [6, 12], [-7, -4]])


@pytest.fixture(params=["pose", "homography"])
def view(request, pole):
    return CameraGeometry(1280, 720, Lens(pole.k) if request.param == "pose" else None)


@pytest.mark.parametrize(
    ("model", "d"),
    [
        ("plumb_bob", (-0.25, 0.07, 0.001, -0.002, 0)),
        ("rational_polynomial", (0.4, 0.05, 0.001, 0, 0.002, 0.7, 0.1, 0.01)),
        ("equidistant", (-0.03, 0.004, 0, 0)),
    ],
)
def test_a_known_lens_gives_the_pose(pole, model, d):
    view = CameraGeometry(1280, 720, Lens(pole.k, d, model))
    fit = fit_camera(view, pole.points(pixels=pole.pixels(pole.places, d, model)))
    assert (fit.fault, fit.advice) == ("", "")
    assert fit.geometry.pose.translation == pytest.approx(pole.position, abs=1e-3)
    assert fit.geometry.pose.rotation == pytest.approx(pole.turn.as_matrix(), abs=1e-4)


def test_a_fisheye_takes_points_from_beyond_90_degrees(pole):
    places = np.vstack([pole.places, [[-15, -27], [20, -26]]])
    x, y, z = pole.turn.inv().apply(np.pad(places, ((0, 0), (0, 1))) - pole.position).T
    assert (z[-2:] < 0).all()
    pixels = (
        500
        + 250 * np.column_stack([x, y]) * (np.arctan2(np.hypot(x, y), z) / np.hypot(x, y))[:, None]
    )
    lens = Lens(np.array([[250.0, 0, 500], [0, 250, 500], [0, 0, 1]]), (), "equidistant")
    fit = fit_camera(CameraGeometry(1000, 1000, lens), pole.points(places, pixels))
    assert fit.geometry.pose.translation == pytest.approx(pole.position, abs=1e-3)


@pytest.mark.parametrize("count", [4, 8])
def test_other_spots_land_where_they_are_even_in_utm(pole, view, count):
    points = pole.points(pole.places[:count])
    fit = fit_camera(view, replace(points, places=points.places + UTM))
    assert ("Add more points" in fit.fault) if count == 4 else not (fit.fault or fit.advice)
    assert fit.geometry.ground_points(pole.pixels(ELSEWHERE)) - UTM == pytest.approx(
        ELSEWHERE, abs=0.03
    )


def test_a_homography_holds_a_picture_that_no_plain_camera_takes(pole):
    def sheared(places):
        return pole.pixels(places) @ [[0.8, 0.15], [0.1, 1]] - (0, 100)

    fit = fit_camera(CameraGeometry(1280, 720), pole.points(pixels=sheared(pole.places)))
    landed = cv2.perspectiveTransform(sheared(ELSEWHERE)[:, None], fit.geometry.homography)
    assert landed[:, 0] == pytest.approx(ELSEWHERE, abs=1e-3)


@pytest.mark.parametrize(
    ("places", "fault"),
    [
        ([[0, 0], [5, 0], [0, 5]], "too few points: 3"),
        ([[n, 2 * n] for n in range(-3, 5)], "the points lie on one line"),
        ([[n, 0.1 * (-1) ** n] for n in range(-9, 9, 3)], "the points lie on one line"),
        ([[0, -5], [0, 0], [0, 5], [0, 10], [8, 0]], "all points but one lie on one line"),
        ([[0, 0], [0, 0], [5, 0], [0, 5]], "all points but one lie on one line"),
        ([[0, 0], [0.2, 0], [0, 0.2], [0.2, 0.2]], "within 1 m of each other"),
    ],
)
def test_points_that_cannot_place_a_camera_are_refused(pole, view, places, fault):
    fit = fit_camera(view, pole.points(places))
    assert fault in fit.fault
    assert fit.geometry is None


@pytest.mark.parametrize("mirror", [[[1, 0], [0, -1]], [[0, 1], [1, 0]]], ids=["y down", "y, x"])
def test_mirrored_points_are_refused(pole, view, mirror):
    assert "mirrored" in fit_camera(view, replace(pole.points(), places=pole.places @ mirror)).fault


def test_four_points_with_two_swapped_are_refused(pole, view):
    points = pole.points(pole.places[:4])
    fit = fit_camera(view, replace(points, places=points.places[[1, 0, 2, 3]]))
    assert "behind the horizon" in fit.fault


def test_a_point_in_the_sky_is_named(pole, view):
    points = pole.points()
    points.pixels[4] = 600, 20
    assert fit_camera(view, points).fault.startswith("point 5 is above the horizon")


def test_a_wrong_point_is_named_with_its_error(pole, view):
    places = pole.places.copy()
    places[4] += 3, 4
    fit = fit_camera(view, replace(pole.points(), places=places))
    assert fit.fault.startswith("point 5 is 5.0 m off")
    assert fit.culprit == 4


def test_points_in_disorder_are_refused(pole, view):
    for seed in range(5):
        places = np.random.default_rng(seed).permutation(pole.places)
        assert fit_camera(view, replace(pole.points(), places=places)).fault


def test_ordinary_noise_is_called_good(pole, view):
    rng = np.random.default_rng(0)
    for _ in range(20):
        fit = fit_camera(view, pole.points(pixels=rng.normal(pole.pixels(pole.places), 2)))
        assert (fit.fault, fit.advice) == ("", "")
        assert np.median(fit.misses_px) < 4


@pytest.mark.parametrize("count", [5, 6, 8])
def test_a_fit_that_one_wrong_point_spoils_is_never_called_good(pole, view, count):
    rng = np.random.default_rng(count)
    ground = np.array([[x, y] for x in (-10.0, 0, 10) for y in (0, 10, 20, 25)])
    spoilt = 0
    for off_m in (1.4, 3) * 8:
        places = rng.uniform((-8, -9), (8, 8), (count, 2))
        pixels = rng.normal(pole.pixels(places), 2)
        angle = rng.uniform(0, 2 * np.pi)
        places[places[:, 1].argmax()] += off_m * np.array([np.cos(angle), np.sin(angle)])
        fit = fit_camera(view, replace(pole.points(places, pixels), place_sigma_m=0.1))
        if fit.geometry and fit.culprit is None:
            errors_m = np.hypot(*(fit.geometry.ground_points(pole.pixels(ground)) - ground).T)
            if not np.median(errors_m) < 1:
                spoilt += 1
                assert fit.fault if count < 8 else fit.fault or fit.advice
    assert spoilt


def test_a_lone_far_point_is_doubted_until_others_stand_near_it(pole, view):
    near = [[x, y] for x in (-3, 0, 3, 6) for y in (-10, -8)]
    fit = fit_camera(view, pole.points([*near, [0, 25]]))
    assert not fit.fault
    assert "can't confirm point 9" in fit.advice
    fit = fit_camera(view, pole.points([*near, [0, 25], [-15, 22], [12, 24]]))
    assert (fit.fault, fit.advice) == ("", "")


def test_a_map_of_a_wrong_scale_shows_in_the_height(pole):
    points = replace(pole.points(), places=pole.places / 10)
    assert (
        "0.9 m is an odd height"
        in fit_camera(CameraGeometry(1280, 720, Lens(pole.k)), points).advice
    )
