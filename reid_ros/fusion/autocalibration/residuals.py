"""What each camera's newest boxes say about its errors."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from reid_ros.core.arrays import Bools, Floats, Ints
from reid_ros.core.table import Table
from reid_ros.fusion.corrections import effects
from reid_ros.fusion.matrices import unpacked
from reid_ros.fusion.tracking.outcome import Outcome

_SURE_LOG_ODDS = -1.0


@dataclass(frozen=True)
class Residuals(Table):
    cameras: Ints
    """Their numbers."""
    tracks: Ints
    """Boxes that probably show one road user share this."""
    probabilities: Floats
    """That they do."""
    agrees: Bools
    disagrees: Bools
    speeds: Floats
    places: Floats
    """(N, 2) of that track."""
    misses: Floats
    """(N, 2) from there to the box's position."""
    noise: Floats
    """(N, 2, 2) of that position, without what the corrections add."""
    errors: Floats
    """(N, 2) from that position to the other cameras'."""
    spreads: Floats
    """(N, 2, 2) of those errors, with what the corrections add."""
    correction_noise: Floats
    lifts: Floats
    pose_effects: Floats
    warp_effects: Floats


def residuals(images: Iterable[tuple[Outcome, int]], latest: Outcome, now_s: float) -> Residuals:
    """Of these reports of those outcomes, against the tracks of the latest."""
    parts = [(outcome, outcome.seen.boxes["report"] == report) for outcome, report in images]
    boxes = np.concatenate(
        [outcome.seen.boxes[rows] for outcome, rows in parts], dtype=latest.seen.boxes.dtype
    )
    verdicts = np.concatenate(
        [outcome.verdicts[rows] for outcome, rows in parts], dtype=latest.verdicts.dtype
    )
    origins = np.concatenate([outcome.seen.lines["origin"][rows] for outcome, rows in parts])
    # Two lone boxes that name each other's tracks count for the older one.
    partners, serials = verdicts["partner"], latest.tracks["serial"]
    order = np.argsort(serials)

    def rows_of(wanted: Ints) -> Ints:
        places = np.searchsorted(serials, wanted, sorter=order)
        return np.asarray(order[places.clip(max=len(order) - 1)])

    lone = latest.tracks["watchers"][rows_of(partners)] == 1
    wanted = np.where(
        (partners == 0) | (lone & (verdicts["serial"] < partners)), verdicts["serial"], partners
    )
    rows = rows_of(wanted)
    kept = (serials[rows] == wanted) & (boxes["log_odds"] > _SURE_LOG_ODDS)
    kept &= ~np.isnan(verdicts["position"][:, 0])
    boxes, verdicts, origins, rows = boxes[kept], verdicts[kept], origins[kept], rows[kept]

    states = latest.tracks["state"][rows]
    places = states[:, :2] + (boxes["time_s"] - now_s)[:, None] * states[:, 2:]
    # By the track's place, not the box's: shrinking the whole site would shrink the boxes' noise,
    # and so would seem to mend something.
    sights, raw = places - origins[:, :2], verdicts["position"] - origins[:, :2]
    along = (verdicts["lift"] * raw).sum(axis=1) / np.maximum((raw**2).sum(axis=1), 1e-6)
    added = unpacked(boxes["shift_covariance"])
    return Residuals(
        boxes["camera"],
        rows,
        expit(verdicts["partner_log_odds"]),
        verdicts["agrees"],
        verdicts["disagrees"],
        np.hypot(states[:, 2], states[:, 3]),
        places,
        verdicts["position"] - places,
        unpacked(verdicts["covariance"]) - added,
        -verdicts["offset"],
        unpacked(verdicts["offset_covariance"]),
        added,
        along[:, None] * sights,
        *effects(sights, origins[:, 2], states[:, 2:], boxes["foot"]),
    )
