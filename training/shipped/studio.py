"""Draws simulated vehicles one at a time, from any side, in any light and on any road."""

from dataclasses import replace

import cv2
import numpy as np

from reid_ros.cameras.lens import Lens
from reid_ros.cameras.pose import IDENTITY, Pose
from reid_ros.core.arrays import Floats, Pixels
from reid_ros.core.boxes import from_corners
from reid_ros.labels import VIEWPOINTS
from reid_ros.simulation.bodies.assembly import mesh_of
from reid_ros.simulation.design import Design, random_design
from reid_ros.simulation.painter import Light, paint_vehicle
from reid_ros.simulation.placement import looking, pinhole, projected, upright
from training.progress import with_bar
from training.shipped.views import Views, viewpoints_at

Shot = tuple[Pixels, Floats, float, Floats]
"""A picture, the vehicle's box, the bearing and the windshield's box."""

_MARGIN = 0.15
# Pavement, brick, grass and dark asphalt.
_VERGES = ((160, 160, 162), (115, 110, 160), (65, 105, 85), (70, 70, 70))


def photograph_bodies(vehicles: int, views: int, rng: np.random.Generator) -> Views:
    """From all sides. What is behind the glass changes every time, so only the body identifies."""
    shots, neighbour = [], random_design(rng)
    for _ in with_bar(range(vehicles), "drawing vehicles", vehicles):
        design = random_design(rng)
        twins = [replace(design.twin(rng), see_through=rng.random() ** 4) for _ in range(3)]
        for view in range(views):
            bearing = rng.uniform(-np.pi, np.pi)
            shots.append(_shoot(twins[view % 3], bearing, 88, neighbour, rng))
        neighbour = design
    return _collected(shots, views)


def photograph_twins(pairs: int, views: int, rng: np.random.Generator) -> Views:
    """Close views of cars. Each pair, identities 2n and 2n + 1, is seen from one end."""
    shots = []
    for _ in with_bar(range(pairs), "drawing twins", pairs):
        while (design := random_design(rng)).label != "car":
            pass
        end = np.pi * rng.integers(2)
        for twin in (design, design.twin(rng)):
            for _ in range(views):
                bearing, size_px = end + rng.uniform(-0.75, 0.75), rng.uniform(110, 180)
                shots.append(_shoot(twin, bearing, size_px, None, rng))
    return _collected(shots, views)


def photograph_on_matte(
    design: Design, size_px: float, elevation: float, rng: np.random.Generator
) -> tuple[Pixels, Floats]:
    """The picture and the vehicle's box. The fourth channel is how much background shows."""
    bearing = rng.uniform(-np.pi, np.pi)
    camera, lens, size = _framed(design, bearing, elevation, size_px, rng)
    width, height = (size * (1 + 2 * _MARGIN)).astype(int)
    picture = np.zeros((height, width, 4), np.uint8)
    picture[..., 3] = 255
    paint_vehicle(picture, design, IDENTITY, lens, camera, _random_light(bearing, rng))
    return picture, np.append(_MARGIN * size, size)


def _collected(shots: list[Shot], views: int) -> Views:
    pictures, boxes, bearings, windshields = zip(*shots, strict=True)
    identities, cameras = np.divmod(np.arange(len(shots)), views)
    return Views(
        list(pictures),
        np.array(boxes),
        identities,
        cameras,
        np.zeros(len(shots)),
        np.array(bearings),
        np.array(windshields),
    )


def _random_light(bearing: float, rng: np.random.Generator) -> Light:
    """Overcast, sunny, or with a low sun that often shines into the camera at `bearing`."""
    sunshine = np.interp(rng.random(), (0, 0.3, 0.6, 1), (0.05, 0.3, 0.7, 1.4))
    against = rng.random() < 0.2
    azimuth = bearing + np.pi + (rng.normal(0, 0.4) if against else rng.uniform(-np.pi, np.pi))
    blue = rng.uniform(0, 50)
    return Light(
        _direction(azimuth, rng.uniform(0.3, 1.3 - 0.55 * sunshine)),
        sunshine,
        rng.uniform(0.72, 0.95) - 0.28 * sunshine,
        (255, 255 - blue / 2, 255 - blue),
        rng.uniform(0.5, 2.2),
    )


def _direction(bearing: float, elevation: float) -> Floats:
    flat = np.cos(elevation)
    return np.array([flat * np.cos(bearing), flat * np.sin(bearing), np.sin(elevation)])


def _framed(
    design: Design, bearing: float, elevation: float, size_px: float, rng: np.random.Generator
) -> tuple[Pose, Lens, Floats]:
    """A camera and its lens, and the size of the vehicle's box in its picture."""
    distance = design.length_m * 0.9 + 1 + 25 * rng.random() ** 1.5 * abs(1 - elevation)
    centre = np.array([0, 0, design.height_m / 2])
    camera = looking(centre + distance * _direction(bearing, elevation), centre)
    # Towards the edge of a wide picture from above, vehicles lean.
    camera = camera @ upright(0, 0, rng.normal(0, 0.03 + 0.4 * elevation))
    outline, _ = projected(design.outline, pinhole(1, 1, 1), camera)
    focal = size_px / np.ptp(outline, axis=0).max()
    size = np.ptp(outline, axis=0) * focal
    x, y = _MARGIN * size - outline.min(0) * focal
    lens = Lens(np.array([[focal, 0, x], [0, focal, y], [0, 0, 1]]))
    return camera, lens, size


def _shoot(
    design: Design,
    bearing: float,
    size_px: float,
    neighbour: Design | None,
    rng: np.random.Generator,
) -> Shot:
    elevation = np.radians(np.interp(rng.random(), (0, 0.25, 0.8, 1), (1, 9, 30, 55)))
    camera, lens, size = _framed(design, bearing, elevation, size_px, rng)
    picture = _road((size * (1 + 2 * _MARGIN)).astype(int).tolist(), elevation, rng)
    light = _random_light(bearing, rng)
    vehicles = [(design, IDENTITY)]
    if neighbour and rng.random() < 0.2:
        beside = upright(rng.uniform(-5, 5), rng.choice((-3.4, 3.4)), 0)
        in_line = upright(rng.choice((-0.6, 0.6)) * (design.length_m + neighbour.length_m), 0, 0)
        pose = beside if rng.random() < 0.6 else in_line
        hidden, _ = projected(neighbour.outline, lens, pose.inverse() @ camera)
        if pose.translation @ camera.translation < 0:
            vehicles.insert(0, (neighbour, pose))
        elif (np.abs(hidden.mean(0) - lens.k[:2, 2]) > 0.6 * np.ptp(hidden, axis=0)).any():
            vehicles.append((neighbour, pose))
    for vehicle, pose in vehicles:
        paint_vehicle(picture, vehicle, pose, lens, camera, light)
    box = np.append(_MARGIN * size, size)
    return picture, box, bearing, _windshield(design, bearing, lens, camera)


def _windshield(design: Design, bearing: float, lens: Lens, camera: Pose) -> Floats:
    glass = mesh_of(design).windshields.get(VIEWPOINTS[viewpoints_at(np.array([bearing]))[0]])
    if glass is None:
        return np.full(4, np.nan)
    pixels, _ = projected(glass, lens, camera)
    return np.asarray(from_corners(np.append(pixels.min(0), pixels.max(0))[None] + 0.5)[0])


def _road(size: list[int], elevation: float, rng: np.random.Generator) -> Pixels:
    width, height = size
    picture = np.full((height, width, 3), rng.uniform(85, 155) + rng.normal(0, 2, 3), np.uint8)
    for _ in range(rng.integers(4)):
        start, stop = (rng.uniform(-0.5, 1.5, (2, 2)) * size).astype(int).tolist()
        if rng.random() < 0.6:
            cv2.line(picture, start, stop, (rng.uniform(170, 240),) * 3, int(rng.integers(1, 6)))
        else:
            verge = rng.normal(_VERGES[rng.integers(len(_VERGES))], 8).tolist()
            cv2.line(picture, start, stop, verge, int(rng.integers(8, 45)))
    if elevation < 0.2:
        horizon = int(height * rng.uniform(0.2, 0.7))
        scenery = rng.uniform(20, 235, (3, 6, 1)) + rng.normal(0, 14, (3, 6, 3))
        picture[:horizon] = cv2.resize(scenery.clip(0, 255).astype(np.uint8), (width, horizon))
    stains = cv2.resize(rng.normal(0, 5, (6, 6)), (width, height))
    return np.asarray((picture + stains[..., None]).clip(0, 255).astype(np.uint8))
