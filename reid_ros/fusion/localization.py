"""From a box to its vehicle's centre on the ground.

Each edge of a box and the camera's origin span a plane, and the vehicle touches all four. That is
linear in the vehicle's position and size, for any lens, so one weighted fit solves all boxes.
"""

from dataclasses import dataclass

import numpy as np

from reid_ros.arrays import Bools, Floats
from reid_ros.boxes import corners
from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.fusion.ground import Ground
from reid_ros.fusion.matrices import EYE, inverses, times
from reid_ros.table import Table

USUAL_SIZES = np.array(
    [
        [4.6, 1.85, 1.55],
        [6.0, 2.1, 2.3],
        [11.0, 2.5, 3.1],
        [2.1, 0.8, 1.5],
        [0.6, 0.6, 1.7],
        [1.8, 0.6, 1.7],
    ]
)
"""Length, width and height for each label."""

# The hull's top corners, as shares of length, width and height: the body's, then the roof's.
_TIERS = np.array([[0.97, 0.97, 0.58], [0.6, 0.8, 1.0]])
_SIZE_SIGMA = np.array([0.18, 0.1, 0.18])
_SCALE_SIGMA = 0.12
_EDGE_SIGMA_M = 0.12
_EDGE_SIGMA_PX = 1.5
_CUT_EDGE_M = 0.7
_CUT_EDGE_SIGMA_M = 1.5
# A detector often guesses where a half-hidden vehicle ends.
_COVERED = 0.25
_GROUND_SIGMA_M = 0.1
_AIM_SIGMA_RAD = 0.003
# Two points along each edge, clockwise from the left one, as shares of the box's sides.
_EDGE_POINTS = np.array([[0, 3], [0, 1], [1, 0], [3, 0], [4, 1], [4, 3], [3, 4], [1, 4]]) / 4
_PAST_EDGES = np.array([[-0.05, 0.6], [0.5, -0.05], [1.05, 0.6], [0.5, 1.05]])


@dataclass(frozen=True)
class Sightlines(Table):
    origins: Floats
    """(N, 3) of the camera. NaN throughout for an uncalibrated one."""
    rays: Floats
    """(N, 8, 3) through `_EDGE_POINTS`."""
    sides_px: Floats
    cuts: Floats
    """(N, 4) how surely the vehicle goes on past each edge, hidden or out of the picture."""
    pose_sigmas: Floats
    """(N, 2) of the camera's position in metres, and of its rotation in radians."""
    posed: Bools
    """False for a homography, which maps to the road as it is, whatever its slope."""

    @staticmethod
    def of(
        geometry: CameraGeometry, boxes: Floats, truncated: Bools, overlapping: bool = True
    ) -> "Sightlines":
        pixels = boxes[:, None, :2] + boxes[:, None, 2:] * _EDGE_POINTS
        shared = np.array(
            [*geometry.origin, geometry.position_sigma_m, geometry.rotation_sigma_rad]
        )
        shared = np.broadcast_to(shared, (len(boxes), 5))
        rays = geometry.rays(pixels.reshape(-1, 2)).reshape(-1, 8, 3)
        return Sightlines(
            shared[:, :3],
            rays,
            boxes[:, 2:],
            np.maximum(truncated, _COVERED * _covered(boxes) if overlapping else 0.0),
            shared[:, 3:],
            np.full(len(boxes), geometry.homography is None),
        )


def _covered(boxes: Floats) -> Bools:
    """(N, 4) whether a nearer vehicle, lower in the picture, lies just past each edge."""
    left, top, right, bottom = corners(boxes).T
    x, y = (boxes[:, None, :2] + boxes[:, None, 2:] * _PAST_EDGES).transpose(2, 0, 1)[..., None]
    lowest = np.maximum(y, bottom[:, None, None])
    covered: Bools = ((x > left) & (x < right) & (y > top) & (lowest < bottom)).any(axis=2)
    return covered


@dataclass(frozen=True)
class Fixes(Table):
    positions: Floats
    covariances: Floats
    misfits: Floats
    """Chi-squared, of 2 degrees: how badly the box suits a vehicle of that size on the ground."""
    size_steps: Floats
    """(N, 3) the change of size that would suit the box better."""
    lifts: Floats
    """(N, 2) how far each position would move if the ground were a metre higher."""


def locate(
    lines: Sightlines, sizes: Floats, headings: Floats, heading_variances: Floats, ground: Ground
) -> Fixes:
    rays = lines.rays / np.sqrt((lines.rays**2).sum(axis=2, keepdims=True))
    first, second, sight = rays[:, 0::2], rays[:, 1::2], rays.mean(axis=1)
    normals = first[..., [1, 2, 0]] * second[..., [2, 0, 1]]
    normals -= first[..., [2, 0, 1]] * second[..., [1, 2, 0]]
    # The sine of the angle between the box's middle and each edge, once normals point inwards.
    inward = times(normals, sight)
    normals *= (np.sign(inward) / np.sqrt((normals**2).sum(axis=2)))[..., None]
    sines = times(normals, sight)
    flat, upward = normals[..., :2], normals[..., 2]

    # With no heading known, the vehicle is a round tower, as wide as it is on average.
    known = np.exp(-2 * heading_variances)[:, None]
    ahead = np.column_stack([np.cos(headings), np.sin(headings)])
    along, across = times(flat, ahead), times(flat, ahead[:, ::-1] * (-1, 1))
    level = np.hypot(along, across)
    spans = np.stack(
        [
            (known * np.abs(along) + (1 - known) * level * (2 / np.pi)) / 2,
            (known * np.abs(across) + (1 - known) * level * (2 / np.pi)) / 2,
            np.maximum(-upward, 0),
        ],
        axis=2,
    )
    body, roof = (spans * (tier * sizes)[:, None] for tier in _TIERS)
    parts = np.where((roof.sum(axis=2) > body.sum(axis=2))[..., None], roof, body)
    reach = parts.sum(axis=2)
    under = ground.terms(lines.origins[:, :2]) * lines.posed[:, None]
    heights = lines.origins[:, 2] - under @ ground.plane
    wanted = reach + upward * heights[:, None] - _CUT_EDGE_M * lines.cuts
    flat = flat + upward[..., None] * (under[:, :1] * ground.plane[1:])[:, None]

    range_m = reach.sum(axis=1) / sines.sum(axis=1)
    pixel_m = (reach[:, 0] + reach[:, 2]) / lines.sides_px[:, 0]
    aim_m = np.hypot(_AIM_SIGMA_RAD, lines.pose_sigmas[:, 1]) * range_m
    turning = np.sign(along * across) * (
        np.abs(along) * sizes[:, 1:2] - np.abs(across) * sizes[:, :1]
    )
    # Each column is one thing that isn't known, and how one sigma of it moves the four edges.
    unknowns = np.concatenate(
        [
            parts * _SIZE_SIGMA,
            np.stack(
                [
                    reach * _SCALE_SIGMA,
                    known * turning * np.sqrt(heading_variances)[:, None] / 2,
                    (1 - known) * level * (1, -1, 1, -1) * (sizes[:, :1] - sizes[:, 1:2]) / 6,
                    upward * np.hypot(_GROUND_SIGMA_M, aim_m)[:, None],
                    aim_m[:, None] * (1, 0, -1, 0),
                ],
                axis=2,
            ),
        ],
        axis=2,
    )
    noise = _EDGE_SIGMA_M**2 + (_EDGE_SIGMA_PX * pixel_m[:, None]) ** 2
    noise = noise + (_CUT_EDGE_SIGMA_M * lines.cuts) ** 2
    weights = np.linalg.inv(unknowns @ unknowns.transpose(0, 2, 1) + noise[..., None] * np.eye(4))

    pull = flat.transpose(0, 2, 1) @ weights
    covariances = inverses(pull @ flat + 1e-6 * EYE)
    offsets = times(covariances, times(pull, wanted))
    residuals = times(flat, offsets) - wanted
    weighted = times(weights, residuals)
    misfits = (residuals * weighted).sum(axis=1)
    explained = times(unknowns[..., :4].transpose(0, 2, 1), weighted)
    lifts = -times(covariances, times(pull, upward)) * under[:, :1]
    # A box that suits badly is probably of a half-hidden vehicle, and says less.
    covariances *= np.maximum(misfits / 3, 1)[:, None, None]
    return Fixes(
        lines.origins[:, :2] + offsets,
        covariances + lines.pose_sigmas[:, 0, None, None] ** 2 * EYE,
        misfits,
        sizes * (explained[:, :3] * _SIZE_SIGMA + explained[:, 3:] * _SCALE_SIGMA),
        lifts,
    )
