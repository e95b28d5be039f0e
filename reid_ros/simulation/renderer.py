"""Draws each camera's pictures."""

import cv2
import numpy as np

from reid_ros.core.arrays import Pixels
from reid_ros.simulation.backdrop import Backdrop
from reid_ros.simulation.painter import Light, paint_vehicle
from reid_ros.simulation.placement import upright
from reid_ros.simulation.timeline import Exposure, Timeline


class Renderer:
    def __init__(self, timeline: Timeline) -> None:
        rng = np.random.default_rng([timeline.scenario.seed, 3])
        self._backdrop = Backdrop(timeline.road, rng)
        bearing = rng.uniform(0, 2 * np.pi)
        self._light = Light(np.array([0.5 * np.cos(bearing), 0.5 * np.sin(bearing), 0.75**0.5]))
        # No two cameras agree on exposure and white balance.
        self._gains = {
            camera.name: np.diag(rng.uniform(0.92, 1.12) * rng.uniform(0.95, 1.05, 3))
            for camera in timeline.cameras
        }
        self._empty_views: dict[str, Pixels] = {}

    def render(self, exposure: Exposure) -> Pixels:
        camera, view, snapshot = exposure.camera, exposure.true_geometry, exposure.snapshot
        assert view.pose is not None
        if camera.carrier or camera.name not in self._empty_views:
            empty = self._backdrop.view(camera.lens, view.pose, view.width, view.height)
            self._empty_views[camera.name] = empty
        picture = self._empty_views[camera.name].copy()
        for row in exposure.sightings.rows:
            pose = upright(*snapshot.places[row])
            paint_vehicle(picture, snapshot.designs[row], pose, camera.lens, view.pose, self._light)
        return np.asarray(cv2.transform(picture, self._gains[camera.name]))
