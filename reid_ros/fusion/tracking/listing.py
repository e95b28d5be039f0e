"""Which tracks are listed, under which id, and which have had their time."""

import numpy as np

from reid_ros.core.arrays import Bools, Ints, Records
from reid_ros.fusion import constants as c
from reid_ros.fusion.compiled import compiled

# One that was only glimpsed was probably nothing, and waits this many times as long as it was seen.
_PATIENCE = 10.0
DUPLICATE_LOG_ODDS = -0.5


def list_tracks(tracks: Records, min_log_odds: float, next_id: int, now_s: float) -> int:
    """Sets `listed`, and gives ids in the order of birth. Returns the next free id."""
    _choose(tracks, min_log_odds, now_s)
    new = np.flatnonzero(tracks["listed"] & (tracks["id"] == 0))
    if len(new):
        tracks["id"][new[np.argsort(tracks["serial"][new])]] = next_id + np.arange(len(new))
    return next_id + len(new)


@compiled
def _choose(tracks: Records, min_log_odds: float, now_s: float) -> None:
    for track in tracks:
        track.listed = track.serial > 0 and track.existence >= min_log_odds
        if not track.id:
            waits = (
                track.duplicate > DUPLICATE_LOG_ODDS and now_s - track.first_s < c.CONFIRMATION_S
            )
            track.listed &= track.watchers > 0 and not waits


def expired(tracks: Records, gallery_s: float, now_s: float) -> Ints:
    """The rows of the lost tracks that the gallery has no more time or room for."""
    over = np.zeros(len(tracks), bool)
    if _mark(tracks, gallery_s, now_s, over) > c.MAX_GALLERY:
        waiting = np.flatnonzero(~over & (tracks["serial"] > 0) & (tracks["watchers"] == 0))
        over[waiting[np.argsort(-tracks["last_s"][waiting])[c.MAX_GALLERY :]]] = True
    return np.flatnonzero(over)


@compiled
def _mark(tracks: Records, gallery_s: float, now_s: float, over: Bools) -> int:
    """Returns how many go on waiting."""
    waiting = 0
    for row in range(len(tracks)):
        track = tracks[row]
        if track.serial and not track.watchers:
            seen_s = track.last_s - track.first_s
            patience_s = gallery_s if track.moved else min(_PATIENCE * seen_s, gallery_s)
            over[row] = now_s - track.last_s > max(patience_s * (track.id > 0), c.BLINK_S)
            waiting += not over[row]
    return waiting
