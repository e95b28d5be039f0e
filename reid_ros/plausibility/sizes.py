"""Whether boxes have the sizes that road users would have, where the calibration puts them.

A box's apparent size gives its range, and with its direction that gives the camera's height.
"""

from dataclasses import dataclass, replace

import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Bools, Floats, Ints
from reid_ros.core.boxes import corners
from reid_ros.core.table import Table
from reid_ros.labels import CLASSES

_SIZES_M = np.array([kind.size_m for kind in CLASSES])
_HEADINGS = np.radians([0, 8, 18, 30, 45, 65, 90])
# A box's size varies with its road user's, as a share of it, and with the detector.
_SIZE_SIGMAS = np.array(
    [
        np.linalg.norm([0.15, *np.mean([k.size_sigma_m, k.scale_sigma_m] / np.array(k.size_m), 1)])
        for k in CLASSES
    ]
)
_AIM_SIGMA_RAD, _HEIGHT_SIGMA_M = 0.012, 0.25
_FARTHEST_M = 400.0
# The share of its cuboid's plan that a body shows from above.
_ROUNDED = 0.9
_TIGHT_SIGMAS, _FAIR_SIGMAS, _LOOSE_SIGMAS = 1.4, 2.2, 4.0
_SMALLEST_PX, _BORDER_PX = 2.0, 1.5
_TILTS_RAD = np.radians(np.arange(-15, 15.1, 1.5))
_MIDDLES = np.array([[0.5, 0.5], [0, 0.5], [1, 0.5], [0.5, 0], [0.5, 1]])


@dataclass(frozen=True)
class Sample:
    """Some of one image's boxes."""

    geometry: CameraGeometry
    boxes: Floats
    labels: Ints
    time_s: float = 0.0
    tracklets: tuple[int, ...] = ()


@dataclass(frozen=True)
class Fit(Table):
    """One row for each box."""

    shown: Bools
    """Whether it has a size, and lies mostly in the image."""
    outside: Bools
    """Whether it sticks out of the image."""
    cut: Bools
    """Whether it ends at the image's border, and so tells no size."""
    stated_m: Floats
    """The camera's height over the road user's middle, by the calibration. NaN without one."""
    implied_m: Floats
    """The same, by the box."""
    ranges_m: Floats
    slopes: Floats
    """How much `implied_m` grows for each radian that the camera is tilted down."""
    size_sigmas: Floats

    @property
    def loose(self) -> float:
        """The share of the boxes that are possible."""
        return self._share(_LOOSE_SIGMAS)

    @property
    def fair(self) -> float:
        """The share of the boxes that are not oddly large or small."""
        return self._share(_FAIR_SIGMAS)

    @property
    def tight(self) -> float:
        """The share of the boxes that are of an ordinary size."""
        return self._share(_TIGHT_SIGMAS)

    @property
    def fair_if_tilted(self) -> float:
        """At the best tilt that a knock or a sloping road could give."""
        implied_m = (self.implied_m + tilt * self.slopes for tilt in _TILTS_RAD)
        return max(replace(self, implied_m=each).fair for each in implied_m)

    @property
    def sized(self) -> Bools:
        """Which boxes tell the camera's height."""
        return self.shown & ~self.cut & np.isfinite(self.implied_m)

    def sigmas_m(self, drops_m: Floats) -> Floats:
        aim_m = _AIM_SIGMA_RAD * np.minimum(self.ranges_m, _FARTHEST_M)
        return np.sqrt((self.size_sigmas * drops_m) ** 2 + aim_m**2 + _HEIGHT_SIGMA_M**2)

    def _share(self, sigmas: float) -> float:
        allowed_m = sigmas * self.sigmas_m(np.minimum(abs(self.stated_m), abs(self.implied_m)))
        fits = (abs(self.stated_m - self.implied_m) < allowed_m) | np.isnan(self.stated_m)
        judged = ~self.cut | ~self.shown
        return float((fits & self.shown)[judged].mean()) if judged.any() else 1.0


NO_FIT = Fit(np.zeros(0, bool), np.zeros(0, bool), np.zeros(0, bool), *np.zeros((5, 0)))


def fit_of(sample: Sample) -> Fit:
    geometry, boxes = sample.geometry, sample.boxes
    edges, size = corners(boxes), np.array([geometry.width or np.inf, geometry.height or np.inf])
    margins = np.hstack([edges[:, :2], size - edges[:, 2:]])
    inside = boxes[:, 2:] + np.minimum(margins[:, :2], 0) + np.minimum(margins[:, 2:], 0)
    shown = ((inside > boxes[:, 2:] / 3) & (boxes[:, 2:] >= _SMALLEST_PX)).all(axis=1)
    outside, cut = (margins < -_BORDER_PX).any(axis=1), (abs(margins) <= _BORDER_PX).any(axis=1)
    if not geometry.calibrated:
        return Fit(shown, outside, cut, *np.full((5, len(boxes)), np.nan))
    with np.errstate(all="ignore"):
        pixels = boxes[:, None, :2] + _MIDDLES * boxes[:, None, 2:]
        rays = geometry.rays(pixels.reshape(-1, 2)).reshape(-1, len(_MIDDLES), 3)
        rays /= np.linalg.norm(rays, axis=2, keepdims=True)
        spans = rays[:, 1::2] - rays[:, 2::2]
        (wide, high), down = np.linalg.norm(spans, axis=2).T, -rays[:, 0, 2]
        level = np.sqrt(1 - down**2)
        roll = np.arcsin(np.minimum(abs(spans[:, 0, 2]) / (wide * level + 1e-12), 1))
        ranges_m = _ranges(_SIZES_M[sample.labels], wide, high, down, roll)
        stated_m = geometry.origin[2] - _SIZES_M[sample.labels, 2] / 2
    columns = stated_m, ranges_m * down, ranges_m, ranges_m * level, _SIZE_SIGMAS[sample.labels]
    return Fit(shown, outside, cut, *columns)


def _ranges(sizes_m: Floats, wide: Floats, high: Floats, down: Floats, roll: Floats) -> Floats:
    """From each box's angles, at the heading that suits its shape best.

    `roll` is how far the image is turned at the box, as it is all round a fisheye.
    """
    length, width, height = sizes_m.T[..., None]
    sin, cos, steep = np.sin(_HEADINGS), np.cos(_HEADINGS), abs(down)[:, None]
    level = length * sin + width * cos
    plumb = height * np.sqrt(1 - steep**2) + _ROUNDED * (length * cos + width * sin) * steep
    turned, kept = np.sin(roll)[:, None], np.cos(roll)[:, None]
    across, upright = level * kept + plumb * turned, plumb * kept + level * turned
    best = abs(np.log(across / upright * (high / wide)[:, None])).argmin(axis=1)
    ranges: Floats = np.sqrt((across * upright)[np.arange(len(best)), best] / (wide * high))
    return ranges
