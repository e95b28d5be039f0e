"""Finds the pose or the homography under which ground points appear at their pixels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.homography import camera_behind
from reid_ros.cameras.lens import Lens, centred_lens
from reid_ros.cameras.pose import Pose
from reid_ros.core.arrays import Floats
from reid_ros.errors import InputError

_MIN_POINTS = 4
# How well a person clicks: 2 px in a picture up to this wide, and in proportion beyond.
_CLICK_PX, _CLICK_WIDTH = 2.0, 1280
# Points whose spread across their line is less than this lie on it.
_LINE_M, _LINE_SHARE, _LINE_CLICKS = 0.2, 0.01, 1.5
_UNSEEN_PX = 1e4
# The rows of a matrix to rays that the focal length scales.
_ACROSS: Floats = np.array([[1.0], [1.0], [0.0]])
# What one more freedom takes off the sum of squares once in a hundred times.
_BY_CHANCE = 6.6
_HORIZON = (
    "the points put some of the road behind the horizon. "
    "Check that no two pairs are swapped, and that every point is on the ground."
)


@dataclass(frozen=True)
class Resection:
    geometry: CameraGeometry
    residuals: Floats
    """(N, 2) in standard deviations of a careful click."""
    jacobian: Floats
    """(N, 2, P) of the residuals, by the fit's P parameters."""
    stepped: Callable[[Floats], CameraGeometry]
    """The camera whose parameters differ from the fitted ones by a (P,) step."""

    @property
    def chi_squared(self) -> float:
        return float((self.residuals**2).sum())

    @property
    def misfit(self) -> float:
        """About 1 if the points are as good as careful clicks. NaN if none is left over to tell."""
        spare = self.residuals.size - self.jacobian.shape[2]
        return (self.chi_squared / spare) ** 0.5 if spare else np.nan


_Family = Callable[[Floats], Floats]
"""From a few numbers, which start at zero, to a (3, 3) matrix from the ground to rays."""


def resect(view: CameraGeometry, pixels: Floats, places: Floats, place_sigma_m: float) -> Resection:
    """From (N, 2) pixels and their (N, 2) places: a pose if the view has a lens."""
    if len(pixels) < _MIN_POINTS:
        raise InputError(f"too few points: {len(pixels)}. Take eight, near and far.")
    lens = view.lens or centred_lens(view.width, view.width, view.height)
    click_px = _CLICK_PX * max(view.width / _CLICK_WIDTH, 1)
    rays = lens.rays(pixels)
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    _require_spread(rays * lens.k[0, 0] / click_px, places)

    # Working about the points' middle keeps coordinates of UTM size out of the fit.
    centre, unit_m = places.mean(axis=0), places.std(axis=0).max()
    ground = np.column_stack([(places - centre) / unit_m, np.ones(len(places))])
    start = _linear(rays, ground)
    weights = _weights(lens, start, ground, click_px, place_sigma_m / unit_m)

    def geometry_of(matrix: Floats) -> CameraGeometry:
        if not view.lens:
            return CameraGeometry(view.width, view.height, homography=homography_of(matrix))
        east, north, middle = matrix.T
        to_map = np.array([east, north, np.cross(east, north)])
        pose = Pose(np.append(centre, 0) - unit_m * to_map @ middle, to_map)
        return CameraGeometry(view.width, view.height, lens, pose)

    def homography_of(matrix: Floats) -> Floats:
        to_places = np.array([[unit_m, 0, centre[0]], [0, unit_m, centre[1]], [0, 0, 1]])
        return np.asarray(to_places @ np.linalg.inv(lens.k @ matrix), float)

    def refined(matrix_of: _Family, freedoms: int) -> tuple[Resection, Floats]:
        def errors(step: Floats) -> Floats:
            off = np.nan_to_num(lens.pixels(ground @ matrix_of(step).T) - pixels, nan=_UNSEEN_PX)
            return np.asarray(weights @ off[..., None]).ravel()

        found = least_squares(errors, np.zeros(freedoms), method="lm", max_nfev=300)
        matrix = matrix_of(found.x)
        return Resection(
            geometry_of(matrix),
            found.fun.reshape(-1, 2),
            found.jac.reshape(-1, 2, freedoms),
            lambda step: geometry_of(matrix_of(found.x + step)),
        ), matrix

    if view.lens:
        best, _ = refined(_rigid(start), 6)
    else:
        # Most cameras are pinholes that look through the picture's middle, which steadies the
        # fit far from the points. A cropped picture is not, and then its points say so.
        free, matrix = refined(_projective(start), 8)
        guess = camera_behind(homography_of(matrix), view.width, view.height)[1]
        plain, _ = refined(_zoomed(matrix, guess.k[0, 0] / lens.k[0, 0]), 7)
        best = plain if plain.chi_squared < free.chi_squared + _BY_CHANCE else free
    if not best.geometry.origin[2] > 0 or np.isnan(best.geometry.ground_points(pixels)).any():
        raise InputError(_HORIZON)
    return best


def _require_spread(rays: Floats, places: Floats) -> None:
    """`rays` are as long as makes their unit one click. One point off a line is not enough."""
    if np.ptp(places, axis=0).max() < 1:
        raise InputError("the points lie within 1 m of each other. Is the map's scale right?")
    count = len(places) - 1
    others = np.nonzero(~np.eye(count + 1, dtype=bool))[1].reshape(-1, count)
    centred = places[others] - places[others].mean(axis=1, keepdims=True)
    along, across = np.linalg.svd(centred, compute_uv=False).T / count**0.5
    off_plane = np.linalg.svd(rays[others], compute_uv=False)[:, 2] / count**0.5
    for where, flat in (
        ("on the map", across < np.maximum(_LINE_M, _LINE_SHARE * along)),
        ("in the picture", off_plane < _LINE_CLICKS),
    ):
        if flat.any():
            which = "the points" if flat.all() else "all points but one"
            raise InputError(
                f"{which} lie on one line {where} (they are collinear). Add some well to its side."
            )


def _linear(rays: Floats, ground: Floats) -> Floats:
    """(3, 3) from the ground to the rays. OpenCV's fits take no ray beyond 90 degrees."""
    _, spreads, axes = np.linalg.svd(rays, full_matrices=False)
    balanced = rays @ axes.T / spreads
    crossings = np.cross(balanced[:, None], np.eye(3))
    equations = np.einsum("nij,nk->nijk", crossings, ground).reshape(-1, 9)
    solution = np.linalg.svd(equations, full_matrices=False)[2][-1].reshape(3, 3)
    matrix: Floats = (axes.T * spreads) @ solution
    depths = (ground @ matrix.T * rays).sum(axis=1)
    matrix /= np.median(depths)
    if (depths * np.median(depths) <= 0).any():
        raise InputError(_HORIZON)
    if np.linalg.det(matrix) >= 0:
        raise InputError(
            "the points are mirrored, as if seen from under the road. Check that the pairs are in "
            "the same order, that x is east and y north, and that the picture isn't flipped."
        )
    return matrix


def _rigid(start: Floats) -> _Family:
    """Six numbers to a matrix near `start` whose first two columns are a rotation's."""
    left, lengths, right = np.linalg.svd(start[:, :2], full_matrices=False)
    axes, middle = left @ right, start[:, 2] / lengths[0]
    return lambda step: np.column_stack(
        [Rotation.from_rotvec(step[:3]).as_matrix() @ axes, middle + step[3:]]
    )


def _zoomed(start: Floats, zoom: float) -> _Family:
    """As `_rigid`, with a seventh number for the focal length."""
    rigid = _rigid(start / zoom**_ACROSS)
    return lambda step: rigid(step[:6]) * (zoom * np.exp(step[6].clip(-3, 3))) ** _ACROSS


def _projective(start: Floats) -> _Family:
    """Eight numbers to any matrix near `start`, whose scale means nothing."""
    return lambda step: start + np.append(step, 0).reshape(3, 3)


def _weights(lens: Lens, matrix: Floats, ground: Floats, click_px: float, sigma: float) -> Floats:
    """(N, 2, 2) from pixels to standard deviations. Near the camera, the map's error rules."""
    moved = lens.pixels((ground[:, None] + sigma * np.eye(3)[:2]) @ matrix.T)
    shifts = np.nan_to_num(moved - lens.pixels(ground @ matrix.T)[:, None])
    covariances = click_px**2 * np.eye(2) + shifts.transpose(0, 2, 1) @ shifts
    return np.asarray(np.linalg.inv(np.linalg.cholesky(covariances)), float)
