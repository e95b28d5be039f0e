"""What place and time say about a newcomer being a vehicle that no camera sees any more."""

import numpy as np

from reid_ros.arrays import Floats, Ints
from reid_ros.fusion.likelihood import place_ratios
from reid_ros.fusion.matrices import EYE
from reid_ros.fusion.world import World

# Tracks seldom begin out of nothing at the very place where a vehicle has just been lost.
_JUST_LOST = 2.5
_JUST_LOST_S = 4.0
# The log-odds that a newcomer is one given vehicle that could have driven there unseen.
_COULD_BE = -1.5
_CANNOT_BE = -10.0
_TOP_SPEED_MPS = 30.0
_SLACK_M = 10.0
_WAITING_SIGMA_M = 1.0
_SLOW_MPS = 1.5
_BLINK_S = 0.7
_KNOWN_VELOCITY_MPS = 5.0
_ONCOMING = -(3.0**2)
_WRONG_WAY = 5.0


def lost_evidence(world: World, rows: Ints, lost: Ints, by_prediction: Floats) -> Floats:
    """For pairs of a track's row and a lost vehicle's. `by_prediction` is NaN where unknown."""
    tracks, vehicles = world.tracks, world.vehicles
    owners = tracks.owners[rows]
    gone_s = world.now_s - vehicles.last_s[lost]
    before, after = vehicles.states[lost, 2:], vehicles.states[owners, 2:]
    travel = tracks.positions[rows] - vehicles.states[lost, :2] + gone_s[:, None] * before
    # It must have been lost before the newcomer came, and have driven on rather than back.
    impossible = ~vehicles.moved[lost] | (vehicles.first_s[owners] < vehicles.last_s[lost])
    impossible |= np.hypot(*travel.T) > _SLACK_M + _TOP_SPEED_MPS * gone_s
    impossible |= ((travel * before).sum(axis=1) < 0) | ((travel * after).sum(axis=1) <= 0)
    far = np.where(impossible, _CANNOT_BE, _COULD_BE)
    # Where a road leaves the view, the next to come is oncoming. So after more than a blink, the
    # newcomer must first show which way it drives.
    unsure = (
        vehicles.covariances[owners, 2, 2] + vehicles.covariances[owners, 3, 3]
        > _KNOWN_VELOCITY_MPS**2
    )
    oncoming = (before * after).sum(axis=1) < _ONCOMING
    near = by_prediction + _JUST_LOST * np.exp(-gone_s / _JUST_LOST_S)
    near -= _WRONG_WAY * np.where(unsure, gone_s > _BLINK_S, oncoming)
    # One that was slow may be waiting there still, however long ago that was.
    speeds = np.hypot(*before.T)
    spreads = tracks.covariances[rows] + (_WAITING_SIGMA_M + speeds)[:, None, None] ** 2 * EYE
    waiting = place_ratios(travel, spreads) + _JUST_LOST - speeds / _SLOW_MPS
    near = np.where(
        vehicles.first_s[owners] > vehicles.last_s[lost], np.maximum(near, waiting), near
    )
    return np.where(np.isnan(near), _COULD_BE, np.maximum(near, far))
