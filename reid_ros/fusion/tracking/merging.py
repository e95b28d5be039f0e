"""Makes two tracks one."""

from reid_ros.core.arrays import Record
from reid_ros.fusion.compiled import inlined
from reid_ros.fusion.tracking.store import CURRENT, Store


@inlined
def absorb(store: Store, a: int, b: int, merge: Record) -> None:
    """The one that was listed first keeps its id. Fills `merge`."""
    first, second = store.tracks[a], store.tracks[b]
    elder = first.id < second.id if first.id and second.id else first.id > second.id
    kept, gone = (
        (a, b) if elder or (first.id == second.id and first.serial < second.serial) else (b, a)
    )
    ours, theirs = store.tracks[kept], store.tracks[gone]
    merge.kept, merge.gone, merge.kept_id, merge.gone_id = kept, gone, ours.id, theirs.id
    merge.kept_serial, merge.gone_serial = ours.serial, theirs.serial
    if theirs.located and not (ours.located and _spread(ours) <= _spread(theirs)):
        _take_motion(ours, theirs)
        store.shapes[kept] = store.shapes[gone]
    for label in range(len(ours.votes)):
        ours.votes[label] += theirs.votes[label]
    for i in range(3):
        ours.size_pull[i] += theirs.size_pull[i]
        for j in range(3):
            ours.size_precision[i, j] += theirs.size_precision[i, j]
    ours.gap_s = max(ours.gap_s, theirs.first_s - ours.last_s)
    ours.first_s, ours.last_s = min(ours.first_s, theirs.first_s), max(ours.last_s, theirs.last_s)
    ours.placed_s = max(ours.placed_s, theirs.placed_s)
    ours.hits, ours.carrier = max(ours.hits, theirs.hits), max(ours.carrier, theirs.carrier)
    ours.existence, ours.moved = max(ours.existence, theirs.existence), ours.moved or theirs.moved
    ours.watchers += theirs.watchers
    for camera in range(len(store.cameras)):
        view, other = store.views[kept, camera], store.views[gone, camera]
        newer = not view.boxes or other.last_s > view.last_s or store.sight[gone, camera] == CURRENT
        if other.boxes and newer and not (view.boxes and store.sight[kept, camera] == CURRENT):
            store.views[kept, camera] = other
            store.tracklets[camera, kept] = store.tracklets[camera, gone]
        store.sight[kept, camera] = max(store.sight[kept, camera], store.sight[gone, camera])


@inlined
def _spread(track: Record) -> float:
    p = track.covariance
    return p[0, 0] + p[1, 1] + p[2, 2] + p[3, 3]  # type: ignore[no-any-return]


@inlined
def _take_motion(ours: Record, theirs: Record) -> None:
    for i in range(4):
        ours.state[i] = theirs.state[i]
        for j in range(4):
            ours.covariance[i, j] = theirs.covariance[i, j]
    for axis in range(2):
        ours.start[axis] = theirs.start[axis]
    for axis in range(len(ours.axis_costs)):
        ours.axis_costs[axis] = theirs.axis_costs[axis]
    ours.located, ours.driven, ours.still_s = True, theirs.driven, theirs.still_s
