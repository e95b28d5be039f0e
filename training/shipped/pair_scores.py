"""Scores the matcher on pairs of vehicles that it never trained on, beside LF+NN."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reid_ros.core.arrays import Bools, Floats
from training.data.pairs import POSITIVE_SHARE, draw_pairs
from training.features import describe
from training.job import Job
from training.metrics import average_precision, calibration_error
from training.novem.pair_network import probabilities
from training.shipped.baseline import Baseline
from training.shipped.coarse import CARD, Coarse
from training.shipped.matcher import SIMULTANEOUS_S
from training.shipped.sources import Sources
from training.shipped.views import Views
from training.tables import Table

FOLDS = "roundabout, folds by identity"
_PAIRS = 20_000
_TRACK_S = 2.0
_ANGLES = ((0, 45), (45, 90), (90, 135), (135, 180))


@dataclass(frozen=True)
class _Scored:
    same: Bools
    degrees: Floats
    """Between the two views, around the vehicle."""
    crops: Floats
    tracks: Floats
    baseline: Floats


def score_pairs(
    sources: Sources, shipped: Coarse, siblings: Sequence[Coarse], baseline: Baseline, job: Job
) -> list[Table]:
    def scored(models: Coarse, views: Views) -> _Scored:
        records, rng = views.records(), np.random.default_rng(job.seed)
        pairs = draw_pairs(records, _PAIRS, rng, simultaneous_s=SIMULTANEOUS_S)
        crops = describe(models.embedding, CARD, records, job.device)
        first, second = views.bearings[pairs.rows.T]
        return _Scored(
            pairs.same,
            np.degrees(np.arccos(np.cos(first - second))),
            probabilities(models.matcher, crops, pairs, job.device),
            probabilities(models.matcher, views.track_means(crops, _TRACK_S), pairs, job.device),
            baseline.probabilities(models.fold, views, pairs),
        )

    parts = [vars(scored(each, each.fold.held(sources.roundabout))).values() for each in siblings]
    sets = {
        FOLDS: _Scored(*map(np.concatenate, zip(*parts, strict=True))),
        "roundabout, vehicles that came later": scored(shipped, sources.late),
        "v2i": scored(shipped, sources.v2i),
    }
    note = f"Pairs are from two cameras at one moment, and {POSITIVE_SHARE:.0%} are positive."
    rows = {name: _figures(each) for name, each in sets.items()}
    return [Table(title="Matcher", rows=rows, note=note), _by_angle(sets[FOLDS])]


def _figures(scored: _Scored) -> dict[str, float]:
    return {
        "pairs": len(scored.same),
        "AP, crops": average_precision(scored.same, scored.crops),
        "AP, tracks": average_precision(scored.same, scored.tracks),
        "AP, LF+NN": average_precision(scored.same, scored.baseline),
        "calibration error, crops": calibration_error(scored.same, scored.crops),
        "calibration error, tracks": calibration_error(scored.same, scored.tracks),
    }


def _by_angle(scored: _Scored) -> Table:
    rows = {}
    for low, high in _ANGLES:
        within = (scored.degrees >= low) & (scored.degrees <= high) & scored.same
        if within.any():
            # As many negatives as keep chance the same in every row.
            wanted = round(within.sum() * (1 - POSITIVE_SHARE) / POSITIVE_SHARE)
            negatives = np.random.default_rng(0).permutation(np.flatnonzero(~scored.same))
            chosen = np.append(np.flatnonzero(within), negatives[:wanted])
            figures = _figures(_Scored(*(column[chosen] for column in vars(scored).values())))
            rows[f"{low} to {high} degrees"] = {
                name: value for name, value in figures.items() if "calibration" not in name
            }
    note = f"Data: {FOLDS}. Each row's positives stand against negatives from any angle."
    return Table(title="Matcher, by the angle between the views", rows=rows, note=note)
