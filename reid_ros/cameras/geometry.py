"""What is known of a camera at one instant, and what its pixels mean on the ground."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reid_ros.cameras.homography import camera_behind
from reid_ros.cameras.lens import Lens
from reid_ros.cameras.pose import Pose
from reid_ros.core.arrays import Floats


@dataclass(frozen=True)
class CameraGeometry:
    """Calibrated by `lens` and `pose`, or by `homography`, or not at all."""

    width: int
    height: int
    lens: Lens | None = None
    pose: Pose | None = None
    """The optical frame in the map."""
    homography: Floats | None = None
    """(3, 3) from pixels to the ground in the map."""
    ground_height_m: float = 0.0
    position_sigma_m: float = 0.0
    rotation_sigma_rad: float = 0.0
    carrier: str = ""
    """The vehicle that carries the camera, if one does."""
    ignore: tuple[Floats, ...] = ()
    """Polygons of (N, 2) pixels in which nothing is reported."""
    clock_offset_s: float = 0.0
    """Added to the camera's stamps to give the site's time."""

    @property
    def calibrated(self) -> bool:
        return self.homography is not None or (self.lens is not None and self.pose is not None)

    @property
    def calibration(self) -> str:
        """In words."""
        if self.homography is not None:
            return "homography"
        return "lens and pose" if self.calibrated else "lens only" if self.lens else "none"

    @property
    def field_of_view_deg(self) -> float:
        """From left to right, without distortion. NaN without a lens."""
        if not self.lens:
            return math.nan
        side = self.width / self.lens.k[0, 0]
        return math.degrees(side if self.lens.model == "equidistant" else 2 * math.atan(side / 2))

    def uncalibrated(self) -> "CameraGeometry":
        return replace(self, lens=None, pose=None, homography=None)

    def resized(self, width: int, height: int) -> "CameraGeometry":
        """The same view, for an image of another size than the calibration's."""
        if (width, height) == (self.width, self.height):
            return self
        x, y = width / (self.width or width), height / (self.height or height)
        return replace(
            self,
            width=width,
            height=height,
            lens=self.lens and self.lens.scaled(x, y),
            homography=None if self.homography is None else self.homography / (x, y, 1),
            ignore=tuple(polygon * (x, y) for polygon in self.ignore),
        )

    @property
    def origin(self) -> Floats:
        """(3,) the camera's map x and y, and its height over the ground."""
        return self._projection[0]

    def rays(self, pixels: Floats) -> Floats:
        """(N, 2) pixels to (N, 3) directions in the map frame, of any length."""
        _, lens, to_map, _ = self._projection
        return lens.rays(pixels) @ to_map.T

    def ground_points(self, pixels: Floats, above_m: Floats | float = 0.0) -> Floats:
        """(N, 2) pixels to (N, 2) metres in the map frame. NaN above the horizon.

        Rays stop `above_m` over the ground.
        """
        rays = self.rays(pixels)
        drop = self.origin[2] - above_m
        reach = drop / np.where(rays[:, 2] * drop < 0, -rays[:, 2], np.nan)
        points: Floats = self.origin[:2] + rays[:, :2] * reach[:, None]
        return points

    def pixels(self, points: Floats) -> Floats:
        """(..., 3) map x, y and height over the ground, to (..., 2) pixels. NaN behind."""
        origin, lens, _, from_map = self._projection
        return lens.pixels((points - origin) @ from_map.T)

    @cached_property
    def _projection(self) -> tuple[Floats, Lens, Floats, Floats]:
        """The origin, the lens, and the matrices from the optical frame to the map and back."""
        if self.homography is not None:
            origin, lens, to_map = camera_behind(self.homography, self.width, self.height)
            return origin, lens, to_map, np.linalg.inv(to_map).astype(float)
        if self.lens is None or self.pose is None:
            nowhere = np.full((3, 3), np.nan)
            return nowhere[0], Lens(np.eye(3)), nowhere, nowhere
        origin = self.pose.translation - (0, 0, self.ground_height_m)
        return origin, self.lens, self.pose.rotation, self.pose.rotation.T
