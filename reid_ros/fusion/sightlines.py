"""Each edge of a box spans a plane with its camera's origin, and the road user touches all four."""

import math
from collections.abc import Sequence

import numpy as np

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Bools, Floats, Ints, Records
from reid_ros.fusion.compiled import compiled, inlined
from reid_ros.fusion.constants import COVERED, PITCHING_SIGMA_RAD
from reid_ros.fusion.ground import Ground

SIGHTLINES = np.dtype(
    [
        ("origin", "f8", 3),  # The camera's x, y and height over the ground. NaN if uncalibrated.
        ("normals", "f8", (4, 3)),  # Of the left, top, right and bottom plane, pointing inwards.
        ("spread", "f8"),  # The summed sines of the angles between the middle and the planes.
        ("middle", "f8", 3),  # The direction of the box's middle.
        ("width_px", "f8"),
        ("cuts", "f8", 4),  # How surely the road user goes on past each edge.
        ("position_sigma_m", "f8"),  # Of the camera's pose.
        ("rotation_sigma_rad", "f8"),
        ("on_plane", "f8"),  # 1 where the ground's plane applies.
        ("posed", "?"),  # False for a homography, which maps to the road whatever its slope.
        ("carrier", "?"),  # It is no box, but the vehicle under a camera that looks at `middle`.
    ],
    align=True,
)
# Two points along each edge, clockwise from the left one, as shares of the box's sides.
_EDGE_POINTS = np.array([[0, 3], [0, 1], [1, 0], [3, 0], [4, 1], [4, 3], [3, 4], [1, 4]]) / 4
_PAST_EDGES = np.array([[-0.05, 0.6], [0.5, -0.05], [1.05, 0.6], [0.5, 1.05]])


def sightlines(
    geometries: Sequence[CameraGeometry],
    bounds: Ints,
    boxes: Floats,
    truncated: Bools,
    ground: Ground,
    overlapping: bool = True,
) -> Records:
    """Image i has the boxes from `bounds[i]` to `bounds[i + 1]`."""
    pixels = (boxes[:, None, :2] + boxes[:, None, 2:] * _EDGE_POINTS).reshape(-1, 2)
    rays, cameras = np.empty((len(pixels), 3)), np.empty((len(geometries), 6))
    ends = (8 * bounds).tolist()
    for index, geometry in enumerate(geometries):
        part = slice(ends[index], ends[index + 1])
        rays[part] = geometry.rays(pixels[part])
        pitching = PITCHING_SIGMA_RAD if geometry.carrier else 0.0
        sigmas = geometry.position_sigma_m, math.hypot(geometry.rotation_sigma_rad, pitching)
        cameras[index] = *geometry.origin.tolist(), *sigmas, geometry.homography is None
    lines = np.zeros(len(boxes), SIGHTLINES)
    terms = ground.terms(cameras[:, :2]) * cameras[:, 5:]
    _fill(lines, cameras, terms, ground.plane, bounds, rays, boxes, truncated, overlapping)
    return lines


@compiled
def _fill(
    lines: Records,
    cameras: Floats,
    terms: Floats,
    plane: Floats,
    bounds: Ints,
    rays: Floats,
    boxes: Floats,
    truncated: Bools,
    overlapping: bool,
) -> None:
    for image in range(len(cameras)):
        camera, under = cameras[image], terms[image]
        for row in range(bounds[image], bounds[image + 1]):
            line = lines[row]
            line.origin[0], line.origin[1] = camera[0], camera[1]
            rise = under[0] * plane[0] + under[1] * plane[1] + under[2] * plane[2]
            line.origin[2], line.on_plane = camera[2] - rise, under[0]
            line.position_sigma_m, line.rotation_sigma_rad = camera[3], camera[4]
            line.posed, line.width_px = camera[5] > 0, boxes[row, 2]
            for point in range(8 * row, 8 * row + 8):
                length = math.sqrt(rays[point, 0] ** 2 + rays[point, 1] ** 2 + rays[point, 2] ** 2)
                for axis in range(3):
                    line.middle[axis] += rays[point, axis] / length / 8
            for edge in range(4):
                a, b = rays[8 * row + 2 * edge], rays[8 * row + 2 * edge + 1]
                x, y = a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2]
                z = a[0] * b[1] - a[1] * b[0]
                inward = x * line.middle[0] + y * line.middle[1] + z * line.middle[2]
                scale = math.copysign(1 / math.sqrt(x * x + y * y + z * z), inward)
                line.spread += inward * scale
                # On a slope, a step across the map is also a step up.
                line.normals[edge, 0] = (x + z * under[0] * plane[1]) * scale
                line.normals[edge, 1] = (y + z * under[0] * plane[2]) * scale
                line.normals[edge, 2] = z * scale
                if truncated[row, edge]:
                    line.cuts[edge] = 1
                elif overlapping and _covered(boxes, row, edge, bounds[image], bounds[image + 1]):
                    line.cuts[edge] = COVERED


@inlined
def _covered(boxes: Floats, row: int, edge: int, first: int, end: int) -> bool:
    """Whether a nearer road user, lower in the picture, lies just past that edge."""
    x = boxes[row, 0] + boxes[row, 2] * _PAST_EDGES[edge, 0]
    y = boxes[row, 1] + boxes[row, 3] * _PAST_EDGES[edge, 1]
    lowest = max(y, boxes[row, 1] + boxes[row, 3])
    for other in range(first, end):
        left, top = boxes[other, 0], boxes[other, 1]
        if left < x < left + boxes[other, 2] and top < y and lowest < top + boxes[other, 3]:
            return True
    return False
