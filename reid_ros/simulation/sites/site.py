"""One short scene at a random site."""

from dataclasses import dataclass

import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Ints
from reid_ros.core.boxes import from_corners
from reid_ros.core.report import Detections
from reid_ros.labels import MOTORCYCLE
from reid_ros.simulation.sites.cameras import WILD_CLOCK_S, Flaws, random_camera
from reid_ros.simulation.sites.detector import Habits, detect
from reid_ros.simulation.sites.layouts import random_layout
from reid_ros.simulation.sites.road_users import populate
from reid_ros.simulation.timeline import START_NS

_RATES_HZ = 1, 2, 2, 3, 3, 5, 5, 5, 5, 10, 10, 10, 10, 15, 20, 30
_CAMERAS = 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 8, 14
_IMAGES, _LONGEST_S, _MOST_BOXES = 420, 40.0, 7000


@dataclass(frozen=True)
class Image:
    camera: str
    stamp_ns: int
    geometry: CameraGeometry
    detections: Detections
    identities: Ints
    """Of the road users in the boxes. A false box has a negative one.

    A camera that is astray has its own, since nothing of it should be merged.
    """
    carrier: int
    """The identity of the camera's own vehicle, or -1."""


def random_scene(seed: int) -> list[Image]:
    """In the order of their stamps."""
    rng = np.random.default_rng([seed, 4])
    rate_hz, count = rng.choice(_RATES_HZ), rng.choice(_CAMERAS)
    seconds = float(np.clip(_IMAGES / count / rate_hz, 6, _LONGEST_S))
    layout, flaws, habits = random_layout(rng), Flaws.random(rng), Habits.random(rng)
    users = populate(layout, seconds + WILD_CLOCK_S, rng)
    hills = rng.normal(0, (0.01, 0.01, 0.2)) * rng.choice((0, 0, 0.5, 1, 1.5))
    places = users.at(np.linspace(0, seconds / 2, 3))[0]
    passing = np.flatnonzero((np.abs(places) < 60).all(axis=0) & (users.labels < MOTORCYCLE))
    carriers = rng.permutation(passing)[
        : rng.integers(1, count + 1) * (rng.random() < 0.22)
    ].tolist()
    together, images = rng.choice((0, 0.3, 1)), []
    for number, carrier in enumerate([*carriers, *[-1] * (count - len(carriers))]):
        period_s = 1 / (rng.choice(_RATES_HZ[:13]) if rng.random() < 0.05 else rate_hz)
        times_s = np.arange(together * rng.random() * period_s, seconds, period_s)
        times_s = times_s[rng.random(len(times_s)) >= rng.choice((0, 0, 0, 0.03, 0.25))]
        if len(times_s) < 3 or np.isnan(users.at(times_s[:3])[0][:, carrier : carrier + 1]).any():
            continue
        camera = random_camera(layout, users, carrier, times_s, flaws, rng)
        found = detect(camera, users, hills, habits, rng)
        found.identities[found.identities >= 0] += camera.astray * (number + 1) * len(users)
        every = Detections(from_corners(found.edges), found.scores, found.labels)
        bounds = np.searchsorted(found.images, np.arange(len(camera.stated) + 1)).tolist()
        for index, geometry in enumerate(camera.stated):
            rows, stamp_ns = (
                np.arange(*bounds[index : index + 2]),
                START_NS + round(camera.stamps_s[index] * 1e9),
            )
            images.append(
                Image(
                    f"camera{number}",
                    stamp_ns,
                    geometry,
                    every[rows],
                    found.identities[rows],
                    carrier,
                )
            )
    images.sort(key=lambda image: image.stamp_ns)
    return images[
        : np.searchsorted(np.cumsum([len(image.identities) for image in images]), _MOST_BOXES)
    ]
