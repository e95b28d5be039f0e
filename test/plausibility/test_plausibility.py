"""A simulated site whose calibration, boxes or stamps are spoilt."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.homography import ground_homography
from reid_ros.cameras.pose import Pose
from reid_ros.labels import BICYCLE, CAR, MOTORCYCLE, PEDESTRIAN
from reid_ros.troubles import Level

FLIP = np.diag([1.0, -1, -1])
TO_BODY = np.array([[0.0, -1, 0], [0, 0, -1], [1, 0, 0]])


def pose(change):
    return lambda f: {"geometry": replace(f.geometry, pose=change(f.geometry.pose))}


def moved(change):
    return pose(lambda p: replace(p, translation=change(p.translation)))


def turned(matrix):
    return pose(lambda p: replace(p, rotation=p.rotation @ matrix))


def k(change):
    def changed(frame):
        lens = frame.geometry.lens
        return {"geometry": replace(frame.geometry, lens=replace(lens, k=change(lens.k)))}

    return changed


def homography(change):
    def changed(frame):
        own = frame.geometry
        true = ground_homography(own.origin, own.lens, own.pose.rotation)
        return {"geometry": CameraGeometry(own.width, own.height, homography=change(true))}

    return changed


def boxes(change):
    return lambda f: {"detections": replace(f.detections, boxes=change(f.detections.boxes))}


def stamps(change):
    return lambda frame: {"stamp_ns": change(frame.stamp_ns)}


def as_coco_91(frame):
    labels, read_as = frame.detections.labels, {CAR: MOTORCYCLE, PEDESTRIAN: BICYCLE}
    kept = frame.detections[np.isin(labels, list(read_as))]
    return {"detections": replace(kept, labels=np.array([read_as[n] for n in kept.labels], int))}


SLIPS = {
    "order w, x, y, z": pose(
        lambda p: Pose.from_quaternion(p.translation, np.roll(p.quaternion, 1))
    ),
    "pose seems to be inverted": pose(Pose.inverse),
    "rotation seems to be inverted": pose(lambda p: replace(p, rotation=p.rotation.T)),
    "body frame": turned(TO_BODY),
    "OpenGL": turned(FLIP),
    "z seems to point down": pose(lambda p: Pose(np.zeros(3), FLIP) @ p),
    "in feet": moved(lambda t: t / 0.3048),
    "in centimetres": moved(lambda t: t * 100),
    "in millimetres": moved(lambda t: t * 1000),
    "k seems to be transposed": k(np.transpose),
    "k seems to be in fractions": k(lambda m: np.diag([1 / 1280, 1 / 720, 1]) @ m),
    "about 1920x1080": k(lambda m: np.diag([1.5, 1.5, 1]) @ (m + np.eye(3, k=2) / 6)),
    "field of view": k(lambda m: m * np.where(np.diag([1, 1, 0]), 400, 1)),
    "other direction": homography(np.linalg.inv),
    "homography seems to be transposed": homography(np.transpose),
    "give centimetres": homography(lambda h: np.diag([100, 100, 1]) @ h),
    "two corners": boxes(lambda b: np.hstack([b[:, :2], b[:, :2] + b[:, 2:]])),
    "by their centres": boxes(lambda b: np.hstack([b[:, :2] + b[:, 2:] / 2, b[:, 2:]])),
    "boxes seem to be fractions": boxes(lambda b: b / (1280, 720, 1280, 720)),
    "such as 640x360": boxes(lambda b: b / 2),
    "such as 1920x1080": boxes(lambda b: b * 1.5),
    "COCO's 91": as_coco_91,
    "milliseconds": stamps(lambda ns: ns // 10**6),
    "microseconds": stamps(lambda ns: ns // 10**3),
    "frame numbers": stamps(lambda ns: ns // 200_000_000 % 10**6),
}


def test_sound_cameras_raise_no_alarm(site):
    assert site.clean.troubles == []
    assert site.spoilt(homography(lambda h: h)).troubles == []


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_at_every_camera_is_named_and_gives_no_positions(site, slip):
    run = site.spoilt(SLIPS[slip])
    for camera in site.cameras:
        [trouble] = (each for each in run.said_of(camera) if each.level == Level.ERROR)
        assert slip in trouble.text
    last = max(number for number, _ in run.places)
    assert all(np.isnan(place).all() for (n, _), place in run.places.items() if n > last - 9)


def test_a_camera_that_goes_wrong_after_a_long_calm_is_still_caught(site):
    span_ns = site.frames[-1].stamp_ns - site.frames[0].stamp_ns + 10**8
    later = [
        replace(f, stamp_ns=f.stamp_ns + turn * span_ns)
        for turn in range(4)
        for f in site.frames
        if f.camera == site.cameras[0]
    ]
    half = len(later) // 2
    later[half:] = [replace(frame, **SLIPS["body frame"](frame)) for frame in later[half:]]
    assert Level.ERROR in [trouble.level for trouble in type(site.clean)(later).troubles]


def test_one_impossible_camera_leaves_the_others_their_positions(site):
    spoilt = site.cameras[0]
    run = site.spoilt(SLIPS["in centimetres"], spoilt)
    assert [trouble.camera for trouble in run.troubles] == [spoilt]
    errors_m = run.errors_m(site.clean)
    assert np.isfinite(errors_m).mean() > 0.4
    assert np.nanpercentile(errors_m, 95) < 2


@pytest.mark.parametrize("height_m", [-30, 40, 312])
def test_a_road_that_is_not_at_zero_is_found(site, height_m):
    run = site.spoilt(moved(lambda t: np.add(t, (0, 0, height_m))))
    [note] = run.troubles
    assert note.level == Level.NOTE
    assert float(note.text.split("z = ")[1].split()[0]) == pytest.approx(height_m, abs=1.2)
    assert np.mean(run.errors_m(site.clean) < 3) > 0.8


def random_spoiling(rng):
    def factor(most):
        return np.exp(rng.choice((-1, 1)) * rng.uniform(0.05, np.log(most)))

    turn = Rotation.from_rotvec(rng.normal(0, 1, 3) * rng.choice((0.03, 0.2, 1))).as_matrix()
    shift_m, offset_s = rng.normal(0, 1, 3) * rng.choice((1, 5, 50)), 0.3 * factor(1000)
    order, scale = rng.permutation(4), factor(rng.choice((2, 10, 1000)))
    spoilings = {
        f"turned by {Rotation.from_matrix(turn).as_rotvec(degrees=True)}": turned(turn),
        f"moved by {shift_m}": moved(lambda t: t + shift_m),
        f"position times {scale}": moved(lambda t: t * scale),
        f"quaternion in the order {order}": pose(
            lambda p: Pose.from_quaternion(p.translation, p.quaternion[order])
        ),
        f"focal length times {scale}": k(lambda m: m * np.where(np.diag([1, 1, 0]), scale, 1)),
        f"homography times {scale}": homography(lambda h: np.diag([scale, scale, 1]) @ h),
        f"boxes times {scale}": boxes(lambda b: b * scale),
        f"boxes in the order {order}": boxes(lambda b: np.maximum(b[:, order], 1)),
        f"stamps {offset_s} s late": stamps(lambda ns: ns + round(offset_s * 1e9)),
    } | SLIPS
    names = list(spoilings)
    name = names[rng.integers(9)] if rng.random() < 0.75 else rng.choice(names)
    return name, spoilings[name]


@pytest.mark.parametrize("seed", range(30))
def test_a_spoilt_camera_is_named_unless_the_list_is_right(site, seed):
    rng = np.random.default_rng(seed)
    camera, (name, change) = rng.choice(site.cameras), random_spoiling(rng)
    run = site.spoilt(change, camera)
    assert run.said_of(camera) or np.mean(run.errors_m(site.clean) < 3) > 0.8, name
