"""Fits a cautious matcher to an embedding that was imported or tuned."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from reid_ros.core.arrays import Floats, Floats32
from reid_ros.errors import InputError
from reid_ros.models.bundle import Model, ModelCard
from reid_ros.models.networks import bounded_cosine
from training.bundles import add_model
from training.data.pairs import Pairs, draw_pairs
from training.data.records import Record, codes
from training.distance_matcher import PAIRS

# In log-odds. Simulated vehicles say little about real ones, so they earn only a nudge.
SIMULATED_LIMIT, FITTED_LIMIT = 1.0, 4.0
_MIN_SPREAD = 1e-6


@dataclass(frozen=True)
class Drawn:
    records: list[Record]
    """Only those that are in a pair."""
    pairs: Pairs


def drawn_pairs(records: Sequence[Record]) -> Drawn:
    pairs = draw_pairs(records, PAIRS, np.random.default_rng(0))
    used, renumbered = np.unique(pairs.rows, return_inverse=True)
    return Drawn([records[row] for row in used], Pairs(renumbered.reshape(-1, 2), pairs.same))


def add_cosine_matcher(
    embedding: Model, descriptors: Floats32, drawn: Drawn, limit: float, data: str
) -> float:
    """Writes it into the embedding's bundle. Returns the embedding's AP on the pairs."""
    single = _cosines(descriptors, drawn.pairs)
    if not np.isfinite(single).all() or single.std() < _MIN_SPREAD:
        raise InputError(
            "the embedding gives NaN, or the same descriptor for every vehicle. "
            "Check its weights, and the pixels that it takes."
        )
    # Fusion compares both single crops and tracks' means.
    cosines = np.append(single, _cosines(_track_sums(descriptors, drawn.records), drawn.pairs))
    same, centre, spread = np.tile(drawn.pairs.same, 2), cosines.mean(), cosines.std()
    curve = LogisticRegression().fit(((cosines - centre) / spread)[:, None], same)
    if (slope := curve.coef_[0, 0] / spread) <= 0:
        raise InputError(
            f"on {data}, the embedding finds two views of one vehicle no more alike than two "
            "vehicles. Check its weights, the pixels that it takes, and the labels."
        )
    prior = float(logit(same.mean()))
    card = ModelCard(
        architecture="bounded_cosine",
        options={"width": descriptors.shape[1], "prior": prior, "limit": limit},
        embedding=embedding.hash,
        thresholds={"prior_logit": prior, "logit_per_distance": 0, "symmetric": 1},
    )
    network = bounded_cosine.Network(**card.options)
    bias = curve.intercept_ - slope * centre - prior
    network.line.load_state_dict({"weight": torch.tensor([[slope]]), "bias": torch.tensor(bias)})
    precision = float(average_precision_score(drawn.pairs.same, single))
    add_model(embedding.folder, "matcher", card, network, data, {"AP, crops": round(precision, 3)})
    return precision


def _track_sums(descriptors: Floats32, records: Sequence[Record]) -> Floats32:
    """For each crop, the sum of its vehicle's crops in its camera."""
    tracks = codes(f"{record.identity}/{record.camera or record.name}" for record in records)
    sums = np.zeros_like(descriptors)
    np.add.at(sums, tracks, descriptors)
    return sums[tracks]


def _cosines(descriptors: Floats32, pairs: Pairs) -> Floats:
    sides = descriptors[pairs.rows.T].astype(float)
    first, second = sides / np.linalg.norm(sides, axis=2, keepdims=True).clip(1e-12)
    return np.asarray((first * second).sum(axis=1))
