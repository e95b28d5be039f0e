"""Each track's motion: a Kalman filter that takes every box at its own time."""

import math

from reid_ros.core.arrays import Floats, Record, Records
from reid_ros.fusion import constants as c
from reid_ros.fusion.compiled import compiled, inlined
from reid_ros.fusion.matrices import inverse
from reid_ros.fusion.tracking.store import TRAIL, TRAIL_STEP_S
from reid_ros.labels import MOTORCYCLE

# In passes: the most that a spot's traffic counts, what the whole site's does, and a class's.
_SPOT, _SITE, _CLASS = 5.0, 0.3, 0.1
_SITE_KNOWN_PASSES = 30.0
HEADING_KNOWN = 0.3


@compiled
def predict(tracks: Records, dt: float) -> None:
    for track in tracks:
        if not track.located:
            continue
        state, p = track.state, track.covariance
        standing = max(c.STANDING_NOISE / (1 + track.still_s / c.SETTLING_S), c.PARKED_NOISE)
        speed = math.hypot(state[2], state[3])
        noise = min(standing + c.NOISE_PER_SPEED * speed, c.AGILITIES[track.label])
        for a in range(2):
            state[a] += dt * state[a + 2]
            for b in range(4):
                p[a, b] += dt * p[a + 2, b]
        for a in range(2):
            for b in range(4):
                p[b, a] += dt * p[b, a + 2]
        for a in range(2):
            p[a, a] += noise * dt**3 / 3
            p[a, a + 2] += noise * dt**2 / 2
            p[a + 2, a] += noise * dt**2 / 2
            p[a + 2, a + 2] += noise * dt


@inlined
def start(track: Record, x: float, y: float, spot: Record, site: Record) -> None:
    """It is expected to move as the traffic at that spot does, but may do otherwise."""
    track.located = True
    track.state[0] = track.start[0] = track.last_place[0] = x
    track.state[1] = track.start[1] = track.last_place[1] = y
    follows = 1.0 if track.label <= MOTORCYCLE else 0.0
    here = follows * min(1.0, _SPOT / max(spot.passes, 1e-9))
    anywhere = follows * _SITE / max(site.passes, _SITE_KNOWN_PASSES)
    total = here * spot.passes + anywhere * site.passes + _CLASS
    for a in range(2):
        track.state[a + 2] = here * spot.velocity[a] / total
        track.covariance[a, a] = c.UNKNOWN_PLACE_M**2
    for a in range(2):
        for b in range(2):
            moment = here * spot.moments[a + b] + anywhere * site.moments[a + b]
            moment += _CLASS * c.SPEEDS_MPS[track.label] ** 2 * (a == b)
            track.covariance[a + 2, b + 2] = (
                moment / total - track.state[a + 2] * track.state[b + 2]
            )


@inlined
def correct(track: Record, fix: Record, lag_s: float, shared: Floats) -> None:
    """Takes in a position from `lag_s` after the state's time. `shared` is (4, 2) of room."""
    state, p = track.state, track.covariance
    for a in range(4):
        for b in range(2):
            shared[a, b] = p[a, b] + lag_s * p[a, b + 2]
    xx, xy, yy = inverse(
        shared[0, 0] + lag_s * shared[2, 0] + fix.covariance[0],
        shared[0, 1] + lag_s * shared[2, 1] + fix.covariance[1],
        shared[1, 1] + lag_s * shared[3, 1] + fix.covariance[2],
    )
    east = fix.position[0] - state[0] - lag_s * state[2]
    north = fix.position[1] - state[1] - lag_s * state[3]
    for a in range(4):
        by_x, by_y = shared[a, 0] * xx + shared[a, 1] * xy, shared[a, 0] * xy + shared[a, 1] * yy
        state[a] += by_x * east + by_y * north
        for b in range(a + 1):
            p[a, b] = p[b, a] = p[a, b] - by_x * shared[b, 0] - by_y * shared[b, 1]


@inlined
def note_travel(track: Record, shape: Record, now_s: float, dt: float) -> None:
    """A road user heads where it goes, and keeps that heading when it stops."""
    state, p = track.state, track.covariance
    speed2, usual = state[2] ** 2 + state[3] ** 2, c.SPEEDS_MPS[track.label]
    variance = (p[2, 2] + p[3, 3]) / 2 / max(speed2, 1e-9)
    fast = speed2 > (c.MIN_HEADING_SPEED * usual) ** 2
    track.still_s = 0.0 if speed2 > (c.MIN_HEADING_SPEED * usual / 2) ** 2 else track.still_s + dt
    if fast and variance < HEADING_KNOWN and track.hits > 1:
        track.driven = True
        shape.heading = math.atan2(state[3], state[2])
        shape.heading_variance = max(variance / 2, c.MIN_HEADING_VARIANCE)
        travelled2 = (state[0] - track.start[0]) ** 2 + (state[1] - track.start[1]) ** 2
        track.moved |= travelled2 > c.MOVED_M**2 + 9 * (p[0, 0] + p[1, 1])
    gain = 1.0 if track.last_s - track.first_s < c.PAST_S / 2 else min(dt / c.PAST_S, 0.3)
    for axis in range(2):
        track.past_velocity[axis] += gain * (state[axis + 2] - track.past_velocity[axis])
    track.gap_s = max(track.gap_s * (1 - gain), dt)
    step = math.floor(now_s / TRAIL_STEP_S) + 1
    track.trail_steps[step % TRAIL] = step
    for axis in range(2):
        track.last_place[axis] = state[axis]
        ahead_s = (step - 0.5) * TRAIL_STEP_S - now_s
        track.trail[step % TRAIL, axis] = state[axis] + ahead_s * state[axis + 2]
