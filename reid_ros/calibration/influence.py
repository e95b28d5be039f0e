"""How far off a fitted camera may be if one of its points is wrong: a leave-one-out analysis.

Residuals can't tell. A fit bends to a point of high leverage, and leaves it almost none.
"""

import numpy as np

from reid_ros.calibration.resection import Resection
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Floats

_GRID = 24
# The ground that counts. Further out, a low camera places vehicles badly whatever its fit.
_REACH_M, _REACH_HEIGHTS = 50.0, 10.0
_STEP = 1e-4
_SIGMAS = 2.0
# Keeps what the other points leave open finite, and huge.
_RIDGE = 1e-6


def possible_errors_m(found: Resection, pixels: Floats) -> Floats:
    """(N,) the median error over the ground in view that goes unseen if that point is wrong.

    It is the way to the fit of the other points, plus that fit's own uncertainty.
    """
    probes, areas = _ground_in_view(found.geometry, pixels)
    steps = _STEP * np.eye(found.jacobian.shape[2])
    moved = np.stack([found.stepped(step).ground_points(probes) for step in steps], axis=-1)
    slopes = (moved - found.geometry.ground_points(probes)[..., None]) / _STEP

    information = found.jacobian.transpose(0, 2, 1) @ found.jacobian
    others = information.sum(axis=0) - information + _RIDGE * np.eye(len(steps))
    covariances = np.linalg.inv(others)
    refits = np.einsum("npq,niq,ni->np", covariances, found.jacobian, found.residuals)
    shifts_m = np.linalg.norm(np.einsum("mip,np->nmi", slopes, refits), axis=-1)
    sigmas_m = np.sqrt(
        np.abs(np.einsum("mip,npq,miq->nm", slopes, covariances, slopes, optimize=True))
    )
    errors_m = np.nan_to_num(shifts_m + _SIGMAS * sigmas_m, nan=np.inf)
    return np.asarray(np.quantile(errors_m, 0.5, axis=1, weights=areas, method="inverted_cdf"))


def _ground_in_view(geometry: CameraGeometry, clicked: Floats) -> tuple[Floats, Floats]:
    """(M, 2) pixels that show ground within reach, and (M,) how much ground each stands for."""
    shares = (np.arange(_GRID) + 0.5) / _GRID
    grid = np.stack(np.meshgrid(shares * geometry.width, shares * geometry.height), axis=-1)
    pixels = np.vstack([grid.reshape(-1, 2), clicked])
    places, right, below = (geometry.ground_points(pixels + by) for by in ((0, 0), (1, 0), (0, 1)))
    (a, b), (c, d) = (right - places).T, (below - places).T
    areas = np.abs(a * d - b * c)
    ranges_m = np.hypot(*(places - geometry.origin[:2]).T)
    reach_m = min(_REACH_M, _REACH_HEIGHTS * geometry.origin[2])
    # A long lens may see nothing that near.
    reach_m = max(reach_m, np.median(ranges_m[-len(clicked) :]))
    within = (ranges_m <= reach_m) & np.isfinite(areas)
    return pixels[within], areas[within]
