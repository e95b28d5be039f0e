"""From a box's sightlines to its road user's centre on the ground.

That the road user touches the four planes is linear in its position and its size, for any lens.
So one weighted fit gives the position, and says what the box shows of the size.
"""

import math

import numpy as np

from reid_ros.core.arrays import Floats, Ints, Record, Records
from reid_ros.fusion import constants as c
from reid_ros.fusion.compiled import compiled, inlined
from reid_ros.fusion.matrices import inverse, invert_3x3

SHAPE = np.dtype(
    [
        ("size", "f8", 3),  # Length, width and height.
        ("precision", "f8", (3, 3)),  # The inverse of the size's covariance.
        ("roof", "f8", 2),
        ("heading", "f8"),
        ("heading_variance", "f8"),
    ]
)
FIX = np.dtype(
    [
        ("position", "f8", 2),  # NaN for an uncalibrated camera.
        ("covariance", "f8", 3),  # xx, xy and yy.
        ("misfit", "f8"),  # Chi-squared of 2 degrees: how badly the box suits that shape.
        ("lift", "f8", 2),  # How far the position would move if the ground were a metre higher.
        ("size_precision", "f8", (3, 3)),  # What this box alone says of the size.
        ("size_pull", "f8", 3),  # That precision, times the size that it says.
    ]
)
# The columns of the fit: x and y, the three sides, the right-hand side, and the ground's height.
_SIZE, _WANTED, _LIFT = 2, 5, 6


def usual_shapes(labels: Ints, headings: Floats, heading_variance: float) -> Records:
    shapes = np.empty(len(labels), SHAPE)
    shapes["size"], shapes["precision"] = c.USUAL_SIZES_M[labels], c.SIZE_PRECISIONS[labels]
    shapes["roof"], shapes["heading"] = c.ROOFS[labels], headings
    shapes["heading_variance"] = heading_variance
    return shapes


def locate(lines: Records, rows: Ints, shapes: Records, shape_rows: Ints) -> Records:
    """The fix of each of those rows of `lines`, if it shows that row of `shapes`."""
    fixes = np.zeros(len(rows), FIX)
    _locate(lines, rows, shapes, shape_rows, fixes, np.empty((5, 7, 8)))
    return fixes


@compiled
def _locate(
    lines: Records, rows: Ints, shapes: Records, shape_rows: Ints, fixes: Records, scratch: Floats
) -> None:
    terms, errors, noise, gram, small = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    for index in range(len(rows)):
        line, shape, fix = lines[rows[index]], shapes[shape_rows[index]], fixes[index]
        if math.isnan(line.origin[0]):
            fix.position[0] = fix.position[1] = np.nan
            continue
        if line.carrier:
            _under_camera(line, shape, fix)
        else:
            _equations(line, shape, terms, errors, noise)
            _whiten(terms, noise, gram)
            _solve(gram, shape, fix, small, errors)
            fix.lift[0], fix.lift[1] = fix.lift[0] * line.on_plane, fix.lift[1] * line.on_plane
        for axis in range(2):
            fix.position[axis] += line.origin[axis]
            fix.covariance[2 * axis] += line.position_sigma_m**2


@inlined
def _under_camera(line: Record, shape: Record, fix: Record) -> None:
    """A camera sits near the end of its vehicle that it looks over."""
    level = max(math.hypot(line.middle[0], line.middle[1]), 1e-9)
    x, y = line.middle[0] / level, line.middle[1] / level
    along = abs(x * math.cos(shape.heading) + y * math.sin(shape.heading))
    known = math.exp(-2 * shape.heading_variance)
    behind = max(shape.size[0] / 2 - c.MOUNT_DEPTH_M, 0.0) * (1 - known + known * along)
    fix.position[0], fix.position[1] = -behind * x, -behind * y
    doubt = (behind / 2) ** 2
    fix.covariance[0] = c.MOUNT_SIGMA_M**2 + doubt * x * x
    fix.covariance[1], fix.covariance[2] = doubt * x * y, c.MOUNT_SIGMA_M**2 + doubt * y * y


@inlined
def _equations(line: Record, shape: Record, terms: Floats, errors: Floats, noise: Floats) -> None:
    """Fills `terms` (4, 7) with an equation for each edge, and `noise` with their covariance."""
    cos, sin = math.cos(shape.heading), math.sin(shape.heading)
    length, width, height = shape.size[0], shape.size[1], shape.size[2]
    # With no heading known, the road user is a round tower, as wide as it is on average.
    known, turn_sigma = math.exp(-2 * shape.heading_variance), math.sqrt(shape.heading_variance)
    looseness = 1.0 if line.posed else c.HOMOGRAPHY_LOOSENESS
    sideways = upright = 0.0
    for edge in range(4):
        x, y, upward = line.normals[edge, 0], line.normals[edge, 1], line.normals[edge, 2]
        along, across, level = x * cos + y * sin, y * cos - x * sin, math.sqrt(x * x + y * y)
        round_part = (1 - known) * level * (2 / math.pi)
        a, b = (known * abs(along) + round_part) / 2, (known * abs(across) + round_part) / 2
        h = max(-upward, 0.0)
        body = a * c.BODY[0] * length + b * c.BODY[1] * width + h * c.BODY[2] * height
        roof = a * shape.roof[0] * length + b * shape.roof[1] * width + h * height
        reach = max(body, roof)
        tier = c.BODY if body > roof else (shape.roof[0], shape.roof[1], 1.0)
        spans = a * tier[0], b * tier[1], h * tier[2]
        terms[edge, 0], terms[edge, 1], terms[edge, _LIFT] = x, y, -upward
        cut_m = c.CUT_EDGE * length * line.cuts[edge]
        terms[edge, _WANTED] = reach + upward * line.origin[2] - cut_m
        # Each column is one thing that isn't known, and how one sigma of it moves the edge.
        for side in range(3):
            terms[edge, _SIZE + side] = -spans[side]
            errors[edge, side] = spans[side] * shape.size[side] * c.SHAPE_SIGMAS[side] * looseness
        errors[edge, 3] = reach * c.SCALE_SIGMA * looseness
        turning = math.copysign(1.0, along * across) * (abs(along) * width - abs(across) * length)
        errors[edge, 4] = known * turning * turn_sigma / 2
        errors[edge, 5] = (1 - known) * level * (1 - 2 * (edge % 2)) * (length - width) / 6
        if edge % 2:
            upright += reach
        else:
            sideways += reach
    aim_rad = math.hypot(c.AIM_SIGMA_RAD, line.rotation_sigma_rad)
    aim_m, pixel_m = aim_rad * (sideways + upright) / line.spread, sideways / line.width_px
    for edge in range(4):
        errors[edge, 6] = line.normals[edge, 2] * math.sqrt(c.GROUND_SIGMA_M**2 + aim_m**2)
        errors[edge, 7] = 0.0 if edge % 2 else aim_m * (1 - edge)
        for other in range(edge + 1):
            total = 0.0
            for column in range(8):
                total += errors[edge, column] * errors[other, column]
            noise[edge, other] = total
        noise[edge, edge] += (c.EDGE_SIGMA_M * max(length, height)) ** 2
        noise[edge, edge] += (c.EDGE_SIGMA_PX * pixel_m) ** 2
        noise[edge, edge] += (c.CUT_EDGE_SIGMA * max(length, height) * line.cuts[edge]) ** 2


@inlined
def _whiten(terms: Floats, noise: Floats, gram: Floats) -> None:
    """The normal equations, by Cholesky's factors of the noise."""
    for row in range(4):
        for column in range(row + 1):
            rest = noise[row, column]
            for k in range(column):
                rest -= noise[row, k] * noise[column, k]
            noise[row, column] = (
                1 / math.sqrt(rest) if row == column else rest * noise[column, column]
            )
        for column in range(7):
            rest = terms[row, column]
            for k in range(row):
                rest -= noise[row, k] * terms[k, column]
            terms[row, column] = rest * noise[row, row]
    for a in range(7):
        for b in range(a + 1):
            total = 0.0
            for row in range(4):
                total += terms[row, a] * terms[row, b]
            gram[a, b] = gram[b, a] = total


@inlined
def _solve(gram: Floats, shape: Record, fix: Record, total: Floats, spread: Floats) -> None:
    xx, xy, yy = inverse(gram[0, 0] + 1e-6, gram[0, 1], gram[1, 1] + 1e-6)
    # The position is eliminated. Its two rows become its answer to each other column.
    for a in range(2, 7):
        x, y = gram[a, 0], gram[a, 1]
        gram[0, a], gram[1, a] = xx * x + xy * y, xy * x + yy * y
        for b in range(2, 7):
            gram[b, a] -= gram[b, 0] * gram[0, a] + gram[b, 1] * gram[1, a]
    for a in range(3):
        fix.size_pull[a] = gram[_SIZE + a, _WANTED]
        for b in range(3):
            fix.size_precision[a, b] = gram[_SIZE + a, _SIZE + b]
            fix.size_pull[a] += gram[_SIZE + a, _SIZE + b] * shape.size[b]
            total[a, b] = gram[_SIZE + a, _SIZE + b] + shape.precision[a, b]
    invert_3x3(total, spread)
    fix.misfit = gram[_WANTED, _WANTED]
    for axis in range(2):
        fix.position[axis], fix.lift[axis] = gram[axis, _WANTED], gram[axis, _LIFT]
    for a in range(3):
        x, y = gram[0, _SIZE + a], gram[1, _SIZE + a]
        for b in range(3):
            step, lifted = (
                spread[a, b] * gram[_SIZE + b, _WANTED],
                spread[a, b] * gram[_SIZE + b, _LIFT],
            )
            fix.misfit -= step * gram[_SIZE + a, _WANTED]
            fix.position[0], fix.position[1] = (
                fix.position[0] - x * step,
                fix.position[1] - y * step,
            )
            fix.lift[0], fix.lift[1] = fix.lift[0] - x * lifted, fix.lift[1] - y * lifted
            xx += x * spread[a, b] * gram[0, _SIZE + b]
            xy += x * spread[a, b] * gram[1, _SIZE + b]
            yy += y * spread[a, b] * gram[1, _SIZE + b]
    # A box that suits badly is probably of a half-hidden road user, and says less.
    doubt = max(fix.misfit / 3, 1.0)
    fix.covariance[0], fix.covariance[1], fix.covariance[2] = xx * doubt, xy * doubt, yy * doubt
