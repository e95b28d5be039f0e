"""What is known of a camera at one instant, and what its pixels mean on the ground."""

from dataclasses import dataclass, replace

import numpy as np

from reid_ros.arrays import Floats
from reid_ros.cameras.lens import Lens
from reid_ros.cameras.pose import Pose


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

    @property
    def calibrated(self) -> bool:
        return self.homography is not None or (self.lens is not None and self.pose is not None)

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

    def ground_points(self, pixels: Floats, above_m: Floats | float = 0.0) -> Floats:
        """(N, 2) pixels to (N, 2) metres in the map frame. NaN above the horizon.

        Rays stop `above_m` over the ground. A homography knows no heights, and ignores it.
        """
        if self.homography is not None:
            return _transformed(self._facing(self.homography), pixels)
        if self.lens is None or self.pose is None:
            return np.full((len(pixels), 2), np.nan)
        rays = self.lens.rays(pixels) @ self.pose.rotation.T
        drop = self.pose.translation[2] - self.ground_height_m - above_m
        reach = drop / np.where(rays[:, 2] * drop < 0, -rays[:, 2], np.nan)
        points: Floats = self.pose.translation[:2] + rays[:, :2] * reach[:, None]
        return points

    def pixels(self, points: Floats) -> Floats:
        """(..., 3) map x, y and height over the ground, to (..., 2) pixels. NaN behind."""
        if self.homography is not None:
            return _transformed(np.linalg.inv(self._facing(self.homography)), points[..., :2])
        if self.lens is None or self.pose is None:
            return np.full((*points.shape[:-1], 2), np.nan)
        origin = self.pose.translation - (0, 0, self.ground_height_m)
        return self.lens.pixels((points - origin) @ self.pose.rotation)

    def _facing(self, homography: Floats) -> Floats:
        """The homography with the sign that is positive for the road at the picture's bottom."""
        return homography if homography[2] @ (self.width / 2, self.height, 1) > 0 else -homography


def _transformed(homography: Floats, points: Floats) -> Floats:
    mapped = points @ homography[:, :2].T + homography[:, 2]
    return mapped[..., :2] / np.where(mapped[..., 2:] > 0, mapped[..., 2:], np.nan)
