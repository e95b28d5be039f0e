"""What the tracker hands on after each moment. All of it is a copy."""

import math
from dataclasses import dataclass

import numpy as np

from reid_ros.core.arrays import Floats, Floats32, Ints, Records
from reid_ros.fusion.compiled import compiled
from reid_ros.fusion.tracking.candidates import Pairs
from reid_ros.fusion.tracking.measurements import Measurements
from reid_ros.fusion.tracking.rivals import in_one_image
from reid_ros.fusion.tracking.store import CURRENT, Store

VERDICT = np.dtype(
    [
        ("serial", "i8"),  # Of the box's track.
        ("id", "i8"),  # 0 if that is not listed now.
        ("watchers", "i8"),
        ("log_odds", "f8"),  # That the box shows it.
        ("position", "f8", 2),
        ("covariance", "f8", 3),
        ("lift", "f8", 2),
        ("other", "i8"),  # The serial of the likeliest track that its own could merge with, or 0.
        ("other_log_odds", "f8"),
        # For auto-calibration: the track of other cameras that it fits best, merged or not.
        ("partner", "i8"),
        ("partner_log_odds", "f8"),  # Without regard to rivals, or to the camera's record.
        ("offset", "f8", 2),
        ("offset_covariance", "f8", 3),
        # By geometry alone, since the model makes allowances for a poor calibration.
        ("agrees", "?"),  # It lies where other cameras see a road user.
        ("disagrees", "?"),  # They see one nearby that this camera doesn't, but not there.
    ],
    align=True,
)
_NEARBY_M, _SURELY_REAL = 14.0, 2.0
_AGREES_SIGMAS, _AGREES_M, _DISAGREES_SIGMAS, _DISAGREES_M = 2.0, 3.0, 2.6, 5.0


@dataclass(frozen=True)
class Scoring:
    """The candidate pairs, as the association model saw and judged them."""

    boxes: Ints
    serials: Ints
    inputs: Floats32
    context: Floats32
    logits: Floats32


@dataclass(frozen=True)
class Outcome:
    seen: Measurements
    verdicts: Records
    """One for each box."""
    evidence: Floats
    """(boxes, 3) the parts of their log-odds: position and motion, the Siamese score, and C2F."""
    rows: Ints
    tracks: Records
    """Those that are in sight or listed, which have these `rows` in the tracker."""
    shapes: Records
    merges: Records
    ended: Ints
    """The ids that will never be listed again, but for absorbed ones."""
    scoring: Scoring


@compiled
def judge(
    store: Store,
    boxes: Records,
    pairs: Pairs,
    consensus: Records,
    alone: Floats32,
    logits: Floats32,
    owners: Ints,
    chosen: Ints,
    verdicts: Records,
) -> None:
    """Fills `verdicts` but for their ids, and sets how likely each track is a duplicate."""
    for row in owners:
        store.tracks[row].duplicate = -np.inf
    for index in range(len(boxes)):
        out, own, fix = verdicts[index], store.tracks[owners[index]], pairs.fixes[chosen[index]]
        out.serial, out.watchers, out.log_odds = own.serial, own.watchers, logits[chosen[index]]
        out.other_log_odds = out.partner_log_odds = -np.inf
        best, contested, possible = pairs.starts[index], False, False
        for pair in range(pairs.starts[index], pairs.starts[index + 1]):
            row, agreed = pairs.tracks[pair], consensus[pair]
            track, mine = store.tracks[row], pair == chosen[index] or row == owners[index]
            if not (mine or track.serial):
                continue
            free = not mine and store.sight[row, boxes[index].camera] != CURRENT
            if (
                free
                and logits[pair] > out.other_log_odds
                and not in_one_image(store.sight, row, owners[index])
            ):
                out.other, out.other_log_odds = track.serial, logits[pair]
            # Of two new tracks that may be one, the first is listed.
            if free and (track.id or track.serial < own.serial):
                own.duplicate = max(own.duplicate, logits[pair])
            if agreed.others and (free or (mine and own.watchers > 1)):
                if alone[pair] > out.partner_log_odds:
                    best, out.partner_log_odds = pair, alone[pair]
                    out.partner = own.serial if mine else track.serial
                apart_m = math.hypot(agreed.offset[0], agreed.offset[1])
                out.agrees |= agreed.sigmas < _AGREES_SIGMAS and apart_m < _AGREES_M
                possible |= agreed.sigmas < _DISAGREES_SIGMAS and apart_m < _DISAGREES_M
                contested |= apart_m < _NEARBY_M and track.existence > _SURELY_REAL
        out.disagrees = contested and not possible
        for axis in range(2):
            out.position[axis], out.lift[axis] = fix.position[axis], fix.lift[axis]
            out.offset[axis] = consensus[best].offset[axis]
        for part in range(3):
            out.covariance[part] = fix.covariance[part]
            out.offset_covariance[part] = consensus[best].covariance[part]
