"""Gives every box a track: its tracklet's, or a new one. Association then judges that."""

import math

import numpy as np

from reid_ros.core.arrays import Floats, Ints, Records
from reid_ros.fusion import constants as c
from reid_ros.fusion.compiled import compiled
from reid_ros.fusion.corrections import BUMPS, correct
from reid_ros.fusion.flow import CELLS, FLOW, flow_at
from reid_ros.fusion.tracking import motion, shapes
from reid_ros.fusion.tracking.store import CURRENT, SEEN, Store

_FIRST_VOTE = 0.01


@compiled
def follow_tracklets(store: Store, boxes: Records, owners: Ints) -> None:
    """Fills `owners` with the row of each box's track, or -1."""
    tracks, sight = store.tracks, store.sight
    for camera in range(len(store.cameras)):
        if store.cameras[camera].report >= 0 or not store.cameras[camera].live:
            for row in range(len(tracks)):
                sight[row, camera] = min(sight[row, camera], SEEN)
    for index in range(len(boxes)):
        box = boxes[index]
        owners[index], tracklets = -1, store.tracklets[box.camera]
        for row in range(len(tracks)):
            same = (
                tracks[row].carrier == box.carrier
                if box.carrier
                else tracklets[row] == box.tracklet
            )
            if same and sight[row, box.camera] != CURRENT:
                owners[index], sight[row, box.camera] = row, CURRENT
                break


def start_tracks(store: Store, boxes: Records, owners: Ints, serial: int, now_s: float) -> int:
    """One for each box that has none. Returns the latest serial."""
    return _start_tracks(store, boxes, owners, serial, now_s, np.empty((3, 3)))


@compiled
def _start_tracks(
    store: Store, boxes: Records, owners: Ints, serial: int, now_s: float, scratch: Floats
) -> int:
    row = 0
    for index in range(len(boxes)):
        if owners[index] >= 0:
            continue
        while store.tracks[row].serial:
            row += 1
        box, track, shape = boxes[index], store.tracks[row], store.shapes[row]
        serial += 1
        owners[index], store.sight[row, box.camera] = row, CURRENT
        track.serial, track.carrier, track.votes[box.label] = serial, box.carrier, _FIRST_VOTE
        track.first_s = track.last_s = track.axis_due_s = now_s
        shape.heading_variance = c.UNKNOWN_HEADING_VARIANCE
        shapes.refresh(track, shape, scratch)
    for row in range(len(store.tracks)):
        watchers = 0
        for camera in range(len(store.cameras)):
            watchers += store.sight[row, camera] == CURRENT
        store.tracks[row].watchers = watchers
    return serial


def place_tracks(tracks: Records, owners: Ints, fixes: Records, flow: Records) -> None:
    """Starts the motion of those that a calibrated camera sees for the first time."""
    _place_tracks(tracks, owners, fixes, flow, np.empty(1, FLOW))


@compiled
def _place_tracks(
    tracks: Records, owners: Ints, fixes: Records, flow: Records, spot: Records
) -> None:
    for index in range(len(owners)):
        track, x, y = tracks[owners[index]], fixes[index].position[0], fixes[index].position[1]
        if not track.located and math.isfinite(x + y):
            flow_at(flow, x, y, spot[0])
            motion.start(track, x, y, spot[0], flow[CELLS])
            shapes.expect_axis(track, spot[0])


def shift_boxes(
    tracks: Records, boxes: Records, lines: Records, owners: Ints, corrections: Records
) -> None:
    """Looks up auto-calibration's correction for each box, where its track is expected."""
    _shift_boxes(tracks, boxes, lines, owners, corrections, np.zeros((3, BUMPS)))


@compiled
def _shift_boxes(
    tracks: Records,
    boxes: Records,
    lines: Records,
    owners: Ints,
    corrections: Records,
    scratch: Floats,
) -> None:
    for index in range(len(boxes)):
        box, origin, state = boxes[index], lines[index].origin, tracks[owners[index]].state
        if not math.isnan(origin[0]):
            x, y = state[0] - origin[0], state[1] - origin[1]
            correct(corrections[box.camera], x, y, origin[2], box, scratch)


@compiled
def restart_reversed(tracks: Records, serial: int, now_s: float, ids: Ints) -> int:
    """A track that has turned round at speed has slid onto an oncoming road user.

    It goes on as a new one. Returns the latest serial, and leaves the former ids in `ids`.
    """
    for row in range(len(tracks)):
        track = tracks[row]
        past = math.hypot(track.past_velocity[0], track.past_velocity[1])
        onward = track.state[2] * track.past_velocity[0] + track.state[3] * track.past_velocity[1]
        least = c.REVERSAL_SPEED * c.SPEEDS_MPS[track.label]
        if track.watchers and track.moved and past > least and onward < -least * past / 3:
            serial += 1
            ids[row], track.id, track.serial, track.first_s = track.id, 0, serial, now_s
            track.past_velocity[0], track.past_velocity[1] = track.state[2], track.state[3]
    return serial
