"""Lens models: between pixels and directions in the optical frame (x right, y down, z ahead)."""

from dataclasses import dataclass
from typing import Literal, get_args

import cv2
import numpy as np

from reid_ros.core.arrays import Floats

DistortionModel = Literal["plumb_bob", "rational_polynomial", "equidistant"]
DISTORTION_MODELS: tuple[DistortionModel, ...] = get_args(DistortionModel)
_UNTIL_CONVERGED = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 50, 1e-3)


@dataclass(frozen=True)
class Lens:
    k: Floats
    """(3, 3) camera matrix."""
    d: tuple[float, ...] = ()
    model: DistortionModel = "plumb_bob"

    def rays(self, pixels: Floats) -> Floats:
        """(N, 2) pixels to (N, 3) directions, of any length."""
        plane = (pixels - self.k[:2, 2]) / (self.k[0, 0], self.k[1, 1])
        if self.model == "equidistant":
            # OpenCV's fisheye functions stop at 90 degrees, and real fisheyes see further.
            radius = np.maximum(np.hypot(*plane.T), 1e-12)
            angle = radius
            for _ in range(10):
                angle = radius / self._fisheye_gain(angle)
            return np.column_stack([plane * (np.sin(angle) / radius)[:, None], np.cos(angle)])
        if any(self.d) and len(pixels):
            plane = cv2.undistortPointsIter(
                pixels[:, None].astype(float),
                self.k,
                self._padded(8),
                np.eye(3),
                np.eye(3),
                _UNTIL_CONVERGED,
            )[:, 0]
        rays = np.ones((len(plane), 3))
        rays[:, :2] = plane
        return rays

    def pixels(self, points: Floats) -> Floats:
        """(..., 3) points to (..., 2) pixels. NaN where the lens can't see."""
        x, y, z = points[..., 0], points[..., 1], points[..., 2]
        if self.model == "equidistant":
            radius = np.maximum(np.hypot(x, y), 1e-12)
            angle = np.arctan2(radius, z)
            plane = points[..., :2] * (angle * self._fisheye_gain(angle) / radius)[..., None]
        else:
            plane = points[..., :2] / np.where(z > 1e-3, z, np.nan)[..., None]
            if any(self.d):
                plane = self._distorted(plane[..., 0], plane[..., 1])
        pixels: Floats = plane * (self.k[0, 0], self.k[1, 1]) + self.k[:2, 2]
        return pixels

    def scaled(self, by_x: float, by_y: float) -> "Lens":
        """The lens of the same view at another resolution."""
        resize = np.array([[by_x, 0, (by_x - 1) / 2], [0, by_y, (by_y - 1) / 2], [0, 0, 1]])
        return Lens(resize @ self.k, self.d, self.model)

    def _padded(self, count: int) -> Floats:
        return np.array((*self.d, *[0.0] * count)[:count])

    def _fisheye_gain(self, angle: Floats) -> Floats:
        return np.asarray(np.polyval([*self._padded(4)[::-1], 1.0], angle**2))

    def _distorted(self, x: Floats, y: Floats) -> Floats:
        k1, k2, p1, p2, k3, k4, k5, k6 = self._padded(8)
        r2 = x * x + y * y
        gain = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
        # Far outside the picture, the polynomial folds points back into it.
        gain = np.where(gain > 0.5 / np.sqrt(1 + r2), gain, np.nan)
        return np.stack(
            [
                x * gain + 2 * p1 * x * y + p2 * (r2 + 2 * x * x),
                y * gain + 2 * p2 * x * y + p1 * (r2 + 2 * y * y),
            ],
            axis=-1,
        )


def centred_lens(focal_px: float, width: int, height: int) -> Lens:
    """What is assumed of an unknown lens: square pixels, no distortion, its axis in the middle."""
    return Lens(np.array([[focal_px, 0, width / 2], [0, focal_px, height / 2], [0, 0, 1]]))
