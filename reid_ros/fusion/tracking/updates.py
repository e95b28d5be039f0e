"""Takes each box into the track that association chose."""

import math

import numpy as np

from reid_ros.core.arrays import Floats, Ints, Record, Records
from reid_ros.fusion import constants as c
from reid_ros.fusion.compiled import compiled, inlined
from reid_ros.fusion.tracking import motion, shapes
from reid_ros.fusion.tracking.store import Store
from reid_ros.labels import PEDESTRIAN

_RATE_S, _BIAS_S, _OFFSET_S = 0.25, 0.6, 1.0
_IMPOSSIBLE_CHI2 = 16.0
_REMEMBERED_BOXES = 200.0


def update(
    store: Store,
    boxes: Records,
    lines: Records,
    owners: Ints,
    fixes: Records,
    consensus: Records,
    now_s: float,
) -> None:
    """`fixes` and `consensus` are of each box's chosen pair."""
    since_s = np.full(len(store.tracks), -1.0)
    _update(store, boxes, lines, owners, fixes, consensus, now_s, since_s, np.empty((4, 3)))


@compiled
def _update(
    store: Store,
    boxes: Records,
    lines: Records,
    owners: Ints,
    fixes: Records,
    consensus: Records,
    now_s: float,
    since_s: Floats,
    scratch: Floats,
) -> None:
    for index in range(len(boxes)):
        box, fix, row = boxes[index], fixes[index], owners[index]
        track, view = store.tracks[row], store.views[row, box.camera]
        if since_s[row] < 0:
            since_s[row] = max(box.time_s - track.last_s, 0.0)
        track.last_s = max(track.last_s, box.time_s)
        track.votes[box.label] += box.score
        if not math.isnan(fix.position[0]):
            motion.correct(track, fix, box.time_s - now_s, scratch)
            track.placed_s = now_s
            cuts = lines[index].cuts
            if not box.carrier and max(cuts[0], cuts[1], cuts[2], cuts[3]) < 1:
                fresh = (
                    min((box.time_s - view.last_s) / c.CORRELATION_S, 1.0) if view.boxes else 1.0
                )
                shapes.learn_size(track, fix, max(fresh, 0.0) * box.score / 2)
    for row in range(len(since_s)):
        if since_s[row] >= 0:
            track = store.tracks[row]
            track.hits += 1
            shapes.refresh(track, store.shapes[row], scratch)
            if track.located:
                motion.note_travel(track, store.shapes[row], now_s, since_s[row])
    for index in range(len(boxes)):
        box, row = boxes[index], owners[index]
        view = store.views[row, box.camera]
        if store.tracklets[box.camera, row] != box.tracklet:
            store.tracklets[box.camera, row], view.tracklet_s = box.tracklet, box.time_s
        _note_camera(store.cameras[box.camera], fixes[index], consensus[index], store.tracks[row])
        _remember(view, box, fixes[index], consensus[index], store.tracks[row], now_s)


@inlined
def _remember(
    view: Record, box: Record, fix: Record, agreed: Record, track: Record, now_s: float
) -> None:
    dt = max(box.time_s - view.last_s, 1e-3)
    if not view.boxes or dt > c.NEWCOMER_S:
        view.first_s, view.boxes, view.shared_s = view.first_s if view.boxes else box.time_s, 0, 0
    view.boxes += 1
    view.last_s, log_odds = box.time_s, box.log_odds
    if track.label == PEDESTRIAN:
        # Foliage and signs pass for people, but seldom at a size and place where one could stand.
        log_odds -= min(max(fix.misfit - _IMPOSSIBLE_CHI2, 0.0), _IMPOSSIBLE_CHI2) / 2
    view.log_odds += _gain(dt, c.CORRELATION_S, view.boxes == 1) * (log_odds - view.log_odds)
    for axis in range(2):
        middle = box.box[axis] + box.box[axis + 2] / 2
        rate = (middle - view.box[axis]) / dt if view.boxes > 1 else 0.0
        view.rate[axis] += _gain(dt, _RATE_S, view.boxes <= 2) * (rate - view.rate[axis])
        view.box[axis], view.box[axis + 2] = middle, box.box[axis + 2]
        view.position[axis] = fix.position[axis]
        if not math.isnan(fix.position[0]):
            expected = track.state[axis] + (box.time_s - now_s) * track.state[axis + 2]
            bias = fix.position[axis] - expected
            view.bias[axis] += _gain(dt, _BIAS_S, view.boxes == 1) * (bias - view.bias[axis])
    for part in range(3):
        view.covariance[part] = fix.covariance[part]
    if agreed.others:
        gain = _gain(dt, _OFFSET_S, not view.shared_s)
        view.shared_s += min(dt, _OFFSET_S) if view.boxes > 1 else 0.1
        view.discord += gain * (agreed.sigmas - view.discord)
        for axis in range(2):
            view.offset[axis] += gain * (agreed.offset[axis] - view.offset[axis])


@inlined
def _note_camera(camera: Record, fix: Record, agreed: Record, track: Record) -> None:
    weight = min(camera.period_s / c.CORRELATION_S, 1.0)
    kept = 1 - weight / _REMEMBERED_BOXES
    camera.boxes = kept * camera.boxes + weight
    camera.shared = kept * camera.shared + weight * (track.watchers > 1)
    camera.discord = kept * camera.discord + weight * min(agreed.sigmas, 4.0) * (agreed.others > 0)
    camera.misfit = kept * camera.misfit + weight * (
        min(fix.misfit, 8.0) if fix.misfit > 0 else 0.0
    )


@inlined
def _gain(dt: float, memory_s: float, first: bool) -> float:
    return 1.0 if first else min(dt / memory_s, 0.6)
