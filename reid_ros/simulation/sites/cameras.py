"""Random cameras on poles and on vehicles, with the flaws of real calibrations and clocks."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.homography import ground_homography
from reid_ros.cameras.lens import Lens
from reid_ros.cameras.pose import Pose
from reid_ros.core.arrays import Floats
from reid_ros.simulation.placement import looking, pinhole, upright
from reid_ros.simulation.sites.layouts import Layout
from reid_ros.simulation.sites.road_users import RoadUsers

_SIZES = (352, 288), (640, 480), (1280, 720), (1280, 720), (1920, 1080), (1920, 1080)
WILD_CLOCK_S = 8.0


@dataclass(frozen=True)
class Flaws:
    """Of a whole site."""

    pose_error: float
    """1 is about 0.3 m and a quarter of a degree."""
    clock_sigma_s: float
    jitter_s: float
    homography_share: float
    uncalibrated_share: float

    @staticmethod
    def random(rng: np.random.Generator) -> "Flaws":
        return Flaws(
            rng.choice((0, 0.4, 1, 2), p=(0.3, 0.3, 0.25, 0.15)),
            rng.choice((0, 0.03, 0.12), p=(0.45, 0.35, 0.2)),
            rng.choice((0, 0.01, 0.04), p=(0.5, 0.3, 0.2)),
            float(rng.choice((0, 1), p=(0.75, 0.25))),
            rng.choice((0, 0.4, 1), p=(0.8, 0.04, 0.16)),
        )


@dataclass(frozen=True)
class Camera:
    times_s: Floats
    """Of its exposures."""
    stamps_s: Floats
    size: tuple[int, int]
    lens: Lens
    """The true one, as are the origins and the rotations."""
    origins: Floats
    rotations: Floats
    stated: list[CameraGeometry]
    """What its reports say."""
    carrier: int = -1
    astray: bool = False
    """Whether it shows another street than the others."""


def random_camera(
    layout: Layout,
    users: RoadUsers,
    carrier: int,
    times_s: Floats,
    flaws: Flaws,
    rng: np.random.Generator,
) -> Camera:
    """On the road user `carrier`, or on a pole if that is -1."""
    width, height = size = _SIZES[rng.integers(2 * (rng.random() < 0.7), len(_SIZES))]
    clock_s = rng.normal(0, 0.4 if rng.random() < 0.04 else flaws.clock_sigma_s)
    stamps_s = np.maximum.accumulate(
        times_s + clock_s + rng.exponential(flaws.jitter_s, len(times_s))
    )
    stamps_s += 1e-4 * np.arange(len(times_s))
    if carrier >= 0:
        lens = pinhole(width, height, width * rng.uniform(0.5, 1.2))
        return _on_vehicle(
            Camera(times_s, stamps_s, size, lens, np.zeros(0), np.zeros(0), [], carrier), users, rng
        )
    target = layout.sights[rng.integers(len(layout.sights))] + complex(*rng.normal(0, 5, 2))
    range_m = layout.reach_m * np.exp(rng.uniform(-1, 0.45))
    foot = target + range_m * np.exp(2j * np.pi * rng.random())
    origin = np.array([foot.real, foot.imag, np.exp(rng.uniform(np.log(4.5), np.log(22)))])
    true = looking(origin, np.array([target.real, target.imag, 0]))
    lens = pinhole(width, height, width * np.clip(range_m / rng.uniform(25, 70), 0.42, 1.8))
    error = rng.uniform(3, 9) if rng.random() < 0.04 else flaws.pose_error
    tilt = Rotation.from_rotvec(
        rng.normal(0, (0.003, 0.003, 0.005)) * (min(error, 3), min(error, 3), error)
    )
    pose = Pose(origin + rng.normal(0, (0.3, 0.3, 0.05)) * error, tilt.as_matrix() @ true.rotation)
    stated = CameraGeometry(width, height, lens, pose)
    if rng.random() < flaws.uncalibrated_share:
        stated = CameraGeometry(width, height)
    elif rng.random() < flaws.homography_share:
        stated = CameraGeometry(
            width, height, homography=ground_homography(pose.translation, lens, pose.rotation)
        )
    bent = rng.normal(0, 0.05 if stated.homography is not None else 0.008 * flaws.pose_error)
    lens = replace(lens, d=(bent * (lens.k[0, 0] / width) ** 2,))
    rotations = np.repeat(true.rotation[None], len(times_s), axis=0)
    if rng.random() < 0.03:
        rotations[rng.integers(len(times_s)) :] @= Rotation.from_rotvec(
            rng.normal(0, (0.05, 0.05, 0.005))
        ).as_matrix()
    # Shown at another time, the same traffic also stands in for another street's.
    if shifted := rng.random() < (0.03 if stated.calibrated else 0.2):
        times_s = times_s + rng.uniform(1.5, WILD_CLOCK_S)
    return Camera(
        times_s,
        stamps_s,
        size,
        lens,
        np.tile(origin, (len(times_s), 1)),
        rotations,
        [stated] * len(times_s),
        astray=shifted and not stated.calibrated,
    )


def _on_vehicle(camera: Camera, users: RoadUsers, rng: np.random.Generator) -> Camera:
    places, ways = (each[:, camera.carrier] for each in users.at(camera.times_s))
    on_road, (length, _, height) = ~np.isnan(places), users.sizes[camera.carrier]
    mount = looking(
        np.array([length / 2 - rng.uniform(0.3, 2), 0, height + 0.2]), np.array([40, 0, 0.8])
    )
    times_s, noise_m = camera.times_s[on_road], rng.choice((0.05, 0.4, 1, 1.8))
    waves = np.sin(
        2 * np.pi * (rng.random((3, 3)) + times_s[:, None, None] / rng.uniform(10, 90, (3, 3)))
    )
    drifts = waves.sum(axis=2) / np.sqrt(3) * noise_m * (1, 1, 0.008)
    bases = np.column_stack([places.real, places.imag, np.angle(ways)])[on_road]
    true = [upright(*base) @ mount for base in bases]
    shaking = rng.normal(0, rng.uniform(0, 0.004), (len(true), 3))
    shakes = Rotation.from_rotvec(shaking + rng.normal(0, (0.005, 0.005, 0.005))).as_matrix()
    name, sigma_m = f"vehicle{camera.carrier}", noise_m * rng.integers(2) / np.sqrt(2)
    return replace(
        camera,
        times_s=times_s,
        stamps_s=camera.stamps_s[on_road],
        origins=np.array([pose.translation for pose in true]),
        rotations=np.array([pose.rotation for pose in true]) @ shakes,
        stated=[
            CameraGeometry(
                *camera.size,
                camera.lens,
                upright(*base) @ mount,
                position_sigma_m=sigma_m,
                carrier=name,
            )
            for base in bases + drifts
        ],
    )
