"""What the association model reads of each candidate pair. What is not known is 0.

The order and the meaning of the columns are fixed by the models that users have stored.
"""

import math

import numpy as np

from reid_ros.core.arrays import Floats32, Ints, Record, Records
from reid_ros.fusion.compiled import compiled, inlined
from reid_ros.fusion.flow import FLOW, flow_at
from reid_ros.fusion.matrices import chi_squared, sigma
from reid_ros.fusion.tracking.candidates import Pairs
from reid_ros.fusion.tracking.coverage import rate_at
from reid_ros.fusion.tracking.store import CURRENT, TRAIL, Store
from reid_ros.labels import PEDESTRIAN

# Where each group of columns begins.
OWN, _TRACKS, _IMAGE, PREDICTED, OTHERS, _MOTION, _GAP, _SITE, _PAST, CAMERAS, APPEARANCE, WIDTH = (
    0, 12, 26, 37, 48, 57, 69, 79, 85, 91, 102, 107,
)  # fmt: skip
RERANKING = WIDTH - 1
# The model takes each column's logarithm from about 1 up, so fine things are counted in tenths.
_TENTHS = 10.0
_LARGEST = 1e3
_NEIGHBOUR_M = 12.0


def features(
    store: Store,
    boxes: Records,
    lines: Records,
    pairs: Pairs,
    consensus: Records,
    site: tuple[Records, Floats32],
    by_position: bool,
    now_s: float,
) -> Floats32:
    """(pairs, WIDTH), without appearance. `site` is the flow and the cameras' coverage."""
    out = np.zeros((len(pairs.boxes), WIDTH), np.float32)
    flow, coverage = site
    room = np.zeros(3, FLOW), np.zeros(len(store.tracks), np.int64)
    _fill(
        store,
        boxes,
        lines,
        pairs,
        consensus,
        flow,
        coverage,
        by_position,
        now_s,
        out,
        *room,
    )
    return out


@compiled
def _fill(
    store: Store,
    boxes: Records,
    lines: Records,
    pairs: Pairs,
    consensus: Records,
    flow: Records,
    coverage: Floats32,
    by_position: bool,
    now_s: float,
    out: Floats32,
    spots: Records,
    crowds: Ints,
) -> None:
    in_sight = _count_neighbours(store.tracks, crowds)
    for pair in range(len(out)):
        index, row = pairs.boxes[pair], pairs.tracks[pair]
        box, line, fix, agreed = boxes[index], lines[index], pairs.fixes[pair], consensus[pair]
        own_row = pairs.tracks[pairs.starts[index]]
        track, own, shape = store.tracks[row], store.tracks[own_row], store.shapes[row]
        camera, view, f = store.cameras[box.camera], store.views[row, box.camera], out[pair]
        placed = by_position and track.located and not math.isnan(fix.position[0])
        _of_box(f, box, line, camera, track, row == own_row, placed)
        _of_tracks(f, store, row, own_row, agreed.holder >= 0, now_s)
        if view.boxes and not box.carrier:
            _in_image(f, box, view)
        if row == own_row and not math.isnan(fix.position[0]):
            flow_at(flow, fix.position[0], fix.position[1], spots[2])
            flow_at(flow, own.start[0], own.start[1], spots[0])
        _of_cameras(
            f, store, coverage, row, box.camera, fix, crowds[row] if placed else 0, in_sight
        )
        if not placed:
            continue
        own_misfit = pairs.fixes[pairs.starts[index]].misfit
        _of_prediction(f, track, shape, line, fix, view, own_misfit, box.time_s - now_s)
        if agreed.others:
            _of_others(f, agreed, line, fix, view, track)
        _of_past(f, track, spots[2])
        if row != own_row and own.located:
            _of_motion(f, track, own, shape, store.shapes[own_row], now_s)
            if not track.watchers:
                _of_gap(f, track, own, fix, now_s)
                flow_at(flow, track.last_place[0], track.last_place[1], spots[1])
                _put(
                    f,
                    _SITE + 4,
                    (spots[1].passes, _TENTHS * spots[1].exits / (spots[1].passes + 1)),
                )
        found, tried = rate_at(coverage, box.camera, camera, track.state[0], track.state[1])
        entering = _TENTHS * spots[0].entries / (spots[0].passes + 1)
        _put(f, _SITE, (3 * found, tried, spots[0].passes, entering))


@inlined
def _put(f: Floats32, start: int, values: tuple[float, ...]) -> None:
    for index in range(len(values)):
        value = values[index]
        f[start + index] = 0.0 if math.isnan(value) else min(max(value, -_LARGEST), _LARGEST)


@inlined
def _of_box(
    f: Floats32, box: Record, line: Record, camera: Record, track: Record, own: bool, placed: bool
) -> None:
    votes = cuts = 0.0
    for label in range(len(track.votes)):
        votes += track.votes[label]
    for edge in range(4):
        cuts += line.cuts[edge]
    values = (
        1.0 * own,
        1.0 * placed,
        1.0 * line.carrier,
        1.0 * (track.carrier > 0),
        1.0 * camera.moving,
        1.0 * (placed and not line.posed),
        _TENTHS * min(camera.period_s, 2.0),
        0.0 if line.carrier else min(max(box.log_odds, -2.0), 2.0),
        0.0 if line.carrier else box.box[3] / 30,
        0.0 if line.carrier else 4 * cuts,
        0.0 if line.carrier else track.votes[box.label] / votes,
        1.0 * (track.label == PEDESTRIAN),
    )
    _put(f, OWN, values)


@inlined
def _of_tracks(f: Floats32, store: Store, row: int, own_row: int, held: bool, now_s: float) -> None:
    """The lives of the pair's track and of the box's own, and whether one camera saw both."""
    track, own, clashes, together_s, handed_s = (
        store.tracks[row],
        store.tracks[own_row],
        0,
        0.0,
        0.0,
    )
    for camera in range(len(store.cameras) if row != own_row else 0):
        ours, theirs = store.sight[own_row, camera], store.sight[row, camera]
        if ours and theirs:
            clashes += ours == CURRENT and theirs == CURRENT
            a, b = store.views[own_row, camera], store.views[row, camera]
            if a.boxes and b.boxes:
                overlap_s = min(a.last_s, b.last_s) - max(a.first_s, b.first_s)
                if overlap_s >= 0:
                    together_s = max(together_s, overlap_s + store.cameras[camera].period_s)
                else:
                    handed_s = -overlap_s
    values = (
        2 * min(track.last_s - track.first_s, 10.0),
        1.0 * min(track.hits, 20),
        1.0 * min(track.watchers - held, 6),
        _TENTHS * min(now_s - track.last_s, 60.0),
        min(max(track.existence, -3.0), 3.0) if track.watchers and track.hits else 0.0,
        1.0 * (track.id > 0),
        1.0 * (held and row != own_row),
        2 * min(own.last_s - own.first_s, 10.0),
        1.0 * min(own.hits, 20),
        1.0 * min(own.watchers - 1, 6),
        1.0 * min(clashes, 3),
        _TENTHS * min(together_s, 5.0),
        1.0 * (handed_s > 0),
        2 * min(max(own.first_s - track.last_s, -10.0), 60.0) * (row != own_row),
    )
    _put(f, _TRACKS, values)


@inlined
def _count_neighbours(tracks: Records, crowds: Ints) -> int:
    """Returns how many tracks are in sight."""
    in_sight = 0
    for other in tracks:
        in_sight += other.watchers > 0
        for row in range(len(tracks) if other.watchers and other.located else 0):
            if tracks[row].located:
                east, north = (
                    tracks[row].state[0] - other.state[0],
                    tracks[row].state[1] - other.state[1],
                )
                crowds[row] += east * east + north * north < _NEIGHBOUR_M**2
    return in_sight


@inlined
def _of_cameras(
    f: Floats32,
    store: Store,
    coverage: Floats32,
    row: int,
    number: int,
    fix: Record,
    crowd: int,
    in_sight: int,
) -> None:
    """How busy the site is, and the records of the box's camera and of one of the track's."""
    ours, best, found, tried = store.cameras[number], -1, 0.0, 0.0
    for other in range(len(store.cameras)):
        if other != number and store.sight[row, other] == CURRENT:
            if best < 0 or store.cameras[other].shared > store.cameras[best].shared:
                best = other
            rate = rate_at(coverage, other, store.cameras[other], fix.position[0], fix.position[1])
            found, tried = max(found, rate[0]), max(tried, rate[1])
    theirs, known = store.cameras[best], 1.0 * (best >= 0)
    values = (
        1.0 * crowd,
        min(in_sight / 5, 12.0),
        3 * found * f[OWN + 1],
        tried * f[OWN + 1],
        ours.boxes / 20,
        4 * ours.shared / (ours.boxes + 2),
        3 * ours.discord / (ours.shared + 2),
        2 * ours.misfit / (ours.boxes + 2),
        known * 4 * theirs.shared / (theirs.boxes + 2),
        known * 3 * theirs.discord / (theirs.shared + 2),
        known * 2 * theirs.misfit / (theirs.boxes + 2),
    )
    _put(f, CAMERAS, values)


@inlined
def _in_image(f: Floats32, box: Record, view: Record) -> None:
    """The box against the track's latest from the same camera, in their sides."""
    dt = box.time_s - view.last_s
    width, height = (box.box[2] + view.box[2]) / 2, (box.box[3] + view.box[3]) / 2
    across = (box.box[0] + box.box[2] / 2 - view.box[0]) / width
    down = (box.box[1] + box.box[3] / 2 - view.box[1]) / height
    ahead_x, ahead_y = view.rate[0] * dt / width, view.rate[1] * dt / height
    ahead = math.hypot(ahead_x, ahead_y)
    values = (
        1.0 * min(view.boxes, 10),
        _TENTHS * min(dt, 60.0),
        2 * min(view.last_s - view.tracklet_s, 10.0),
        min(max(view.log_odds, -2.0), 2.0),
        _TENTHS * math.hypot(across, down),
        _TENTHS * ahead,
        _TENTHS * abs(across - ahead_x),
        _TENTHS * abs(down - ahead_y),
        _TENTHS * (across * ahead_x + down * ahead_y) / max(ahead, 0.05),
        _TENTHS * abs(math.log(box.box[2] / view.box[2])),
        _TENTHS * abs(math.log(box.box[3] / view.box[3])),
    )
    _put(f, _IMAGE, values)


@inlined
def _of_prediction(
    f: Floats32,
    track: Record,
    shape: Record,
    line: Record,
    fix: Record,
    view: Record,
    own_misfit: float,
    lag_s: float,
) -> None:
    state, p, known = track.state, track.covariance, 1.0 if track.hits else 0.0
    east = fix.position[0] - state[0] - lag_s * state[2]
    north = fix.position[1] - state[1] - lag_s * state[3]
    xx, xy = fix.covariance[0] + known * p[0, 0], fix.covariance[1] + known * p[0, 1]
    yy = fix.covariance[2] + known * p[1, 1]
    cos, sin = math.cos(shape.heading), math.sin(shape.heading)
    unbiased = chi_squared(east - view.bias[0], north - view.bias[1], xx, xy, yy)
    values = (
        known * chi_squared(east, north, xx, xy, yy),
        known * 2 * unbiased * (view.boxes > 0),
        known * 2 * sigma(xx, xy, yy),
        known * 2 * (east * cos + north * sin),
        known * 2 * abs(north * cos - east * sin),
        fix.misfit,
        own_misfit,
        shape.size[0] / 2,
        3 * math.exp(-2 * shape.heading_variance),
        math.hypot(state[2], state[3]),
        math.hypot(fix.position[0] - line.origin[0], fix.position[1] - line.origin[1]) / 20,
    )
    _put(f, PREDICTED, values)


@inlined
def _of_past(f: Floats32, track: Record, spot: Record) -> None:
    """How the track has changed its way lately, and whether it went as the traffic at the box."""
    vx, vy, past_x, past_y = (
        track.state[2],
        track.state[3],
        track.past_velocity[0],
        track.past_velocity[1],
    )
    past, usual = math.hypot(past_x, past_y), math.sqrt(spot.moments[0] + spot.moments[2])
    along = (past_x * spot.velocity[0] + past_y * spot.velocity[1]) / math.sqrt(spot.passes + 0.3)
    values = (
        past,
        2 * ((vx - past_x) * past_x + (vy - past_y) * past_y) / (past + 0.1),
        2 * abs(vy * past_x - vx * past_y) / (past + 0.1),
        _TENTHS * min(track.gap_s, 10.0),
        3 * along / (past * usual + 0.1),
        usual / math.sqrt(spot.passes + 0.01),
    )
    _put(f, _PAST, values)


@inlined
def _of_others(
    f: Floats32, agreed: Record, line: Record, fix: Record, view: Record, track: Record
) -> None:
    east, north, spread = agreed.offset[0], agreed.offset[1], agreed.covariance
    x, y = fix.position[0] - line.origin[0], fix.position[1] - line.origin[1]
    speed = math.hypot(track.state[2], track.state[3])
    values = (
        agreed.sigmas**2,
        2 * sigma(spread[0], spread[1], spread[2]),
        2 * math.hypot(east, north),
        2 * abs(north * x - east * y) / math.hypot(x, y),
        2 * abs(north * track.state[2] - east * track.state[3]) / max(speed, 1.0),
        2.0 * min(view.shared_s, 10.0),
        2.0 * view.discord,
        2 * math.hypot(view.offset[0], view.offset[1]),
        2 * math.hypot(east - view.offset[0], north - view.offset[1]) * (view.shared_s > 0),
    )
    _put(f, OTHERS, values)


@inlined
def _of_motion(
    f: Floats32, track: Record, own: Record, shape: Record, own_shape: Record, now_s: float
) -> None:
    """Whether the pair's track and the box's own move alike, and have come the same way."""
    p, q = track.covariance, own.covariance
    vx, vy = own.state[2] - track.state[2], own.state[3] - track.state[3]
    x, y = own.state[0] - track.state[0], own.state[1] - track.state[1]
    steps, total_m, most_m, change_m = 0, 0.0, 0.0, 0.0
    for step in range(TRAIL):
        if own.trail_steps[step] and own.trail_steps[step] == track.trail_steps[step]:
            east = own.trail[step, 0] - track.trail[step, 0]
            north = own.trail[step, 1] - track.trail[step, 1]
            apart_m = math.sqrt(east * east + north * north)
            steps, total_m, most_m = steps + 1, total_m + apart_m, max(most_m, apart_m)
            change_m = max(change_m, math.sqrt((east - x) ** 2 + (north - y) ** 2))
    known = 1.0 if own.hits and track.hits else 0.0
    values = (
        math.hypot(own.state[2], own.state[3]),
        sigma(q[2, 2], q[2, 3], q[3, 3]),
        sigma(p[2, 2], p[2, 3], p[3, 3]),
        math.hypot(vx, vy),
        chi_squared(vx, vy, p[2, 2] + q[2, 2], p[2, 3] + q[2, 3], p[3, 3] + q[3, 3]),
        known * chi_squared(x, y, p[0, 0] + q[0, 0], p[0, 1] + q[0, 1], p[1, 1] + q[1, 1]),
        1.0 * steps,
        2 * total_m / max(steps, 1),
        2 * most_m,
        2 * change_m,
        _TENTHS * abs(math.log(shape.size[0] / own_shape.size[0])),
        _TENTHS * abs(math.log(shape.size[2] / own_shape.size[2])),
    )
    _put(f, _MOTION, values)


@inlined
def _of_gap(f: Floats32, track: Record, own: Record, fix: Record, now_s: float) -> None:
    """The way from where the pair's track was lost to the box."""
    gone_s = max(now_s - track.last_s, 0.01)
    east, north = fix.position[0] - track.last_place[0], fix.position[1] - track.last_place[1]
    way_m, vx, vy = math.hypot(east, north), track.state[2], track.state[3]
    before, after = math.hypot(vx, vy), math.hypot(own.state[2], own.state[3])
    mean_x, mean_y = (vx + own.state[2]) / 2, (vy + own.state[3]) / 2
    missed_m = math.hypot(east - gone_s * vx, north - gone_s * vy)
    values = (
        1.0 + track.moved,
        way_m,
        way_m / gone_s,
        3 * (east * vx + north * vy) / (way_m * before + 1),
        3 * (east * own.state[2] + north * own.state[3]) / (way_m * after + 1),
        3 * (vx * own.state[2] + vy * own.state[3]) / (before * after + 1),
        _TENTHS * missed_m / (way_m + 3),
        _TENTHS * math.hypot(east - gone_s * mean_x, north - gone_s * mean_y) / (way_m + 3),
        _TENTHS * math.log((way_m + 3) / (gone_s * before + 3)),
        math.hypot(own.start[0] - track.last_place[0], own.start[1] - track.last_place[1]),
    )
    _put(f, _GAP, values)
