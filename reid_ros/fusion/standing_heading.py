"""The heading of a vehicle that has never moved, from the shape of its boxes in all views.

A box tells the axis only, so the heading may be backwards until the vehicle drives.
"""

import numpy as np

from reid_ros.arrays import Bools, Ints
from reid_ros.fusion.localization import USUAL_SIZES, Sightlines, locate
from reid_ros.fusion.matrices import sums_by
from reid_ros.fusion.vehicles import AXES, UNKNOWN_HEADING_VARIANCE
from reid_ros.fusion.world import World

_HEADINGS = np.arange(AXES) * np.pi / AXES
_STEP_VARIANCE = 0.03
# The same boxes come again and again, and only a new view says more.
_MEMORY = 0.5
_MIN_SCORE = -1.0


def estimate_standing_headings(world: World, rows: Ints, lines: Sightlines) -> None:
    """`rows` are the tracks of the boxes behind `lines`."""
    tracks, vehicles = world.tracks, world.vehicles
    chosen: Bools = ~vehicles.driven[tracks.owners[rows]] & tracks.located[rows]
    chosen &= (tracks.scores[rows] > _MIN_SCORE) & (lines.cuts.max(axis=1) < 1)
    if not chosen.any():
        return
    owners = tracks.owners[rows[chosen]]
    count = len(owners) * AXES
    fixes = locate(
        lines[np.repeat(np.flatnonzero(chosen), AXES)],
        np.repeat(USUAL_SIZES[vehicles.labels[owners]], AXES, axis=0),
        np.resize(_HEADINGS, count),
        np.full(count, _STEP_VARIANCE),
        world.ground,
    )
    standing, groups = np.unique(owners, return_inverse=True)
    costs = sums_by(groups, 2 * np.log1p(fixes.misfits.reshape(-1, AXES) / 3), len(standing))
    costs += _MEMORY * vehicles.axis_costs[standing]
    vehicles.axis_costs[standing] = costs
    weights = np.exp(costs.min(axis=1, keepdims=True) - costs)
    # Doubling the angle makes a heading and its opposite the same.
    means = weights @ np.exp(2j * _HEADINGS) / weights.sum(axis=1)
    variances = _STEP_VARIANCE - np.log(np.maximum(np.abs(means), 1e-9)) / 2
    vehicles.headings[standing] = np.angle(means) / 2
    vehicles.heading_variances[standing] = np.minimum(variances, UNKNOWN_HEADING_VARIANCE)
