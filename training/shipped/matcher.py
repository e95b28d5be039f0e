"""Fits the Siamese head, on single crops and on tracks' means."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import logit
from torch import Tensor, nn

from reid_ros.core.arrays import Bools, Floats32
from reid_ros.models.networks import siamese_head
from training.data.pairs import POSITIVE_SHARE, draw_pairs
from training.job import Job
from training.loop import Batch
from training.shipped.schedule import Schedule, fit_on_draws
from training.shipped.views import Views

SIMULTANEOUS_S = 0.1
"""Fusion compares what cameras see at one moment, so pairs are drawn that way."""
_PAIRS, _BATCH = 20_000, 512
_LONGEST_TRACK_S = 3.0


@dataclass(frozen=True)
class Examples:
    descriptors: Floats32
    """(2, P, D)"""
    same: Bools


def examples(views: Views, descriptors: Floats32, rng: np.random.Generator) -> Examples:
    """The descriptors must be of vehicles that the embedding never saw, or the head is too sure."""
    seconds = np.maximum(rng.uniform(-0.5, 1, len(views)), 0) * _LONGEST_TRACK_S
    pairs = draw_pairs(views.records(), _PAIRS, rng, simultaneous_s=SIMULTANEOUS_S)
    return Examples(views.track_means(descriptors, seconds)[pairs.rows.T], pairs.same)


def fit_matcher(
    sets: Sequence[Examples], schedule: Schedule, job: Job, stage: str
) -> tuple[siamese_head.Network, dict[str, float]]:
    """The head and its thresholds. Each set weighs the same."""
    network = siamese_head.Network(sets[0].descriptors.shape[2])

    def draw(rng: np.random.Generator) -> Batch:
        chosen = [(each, rng.integers(len(each.same), size=_BATCH // len(sets))) for each in sets]
        first, second = np.hstack([each.descriptors[:, rows] for each, rows in chosen])
        return first, second, np.hstack([each.same[rows] for each, rows in chosen])

    def loss(first: Tensor, second: Tensor, same: Tensor) -> Tensor:
        return nn.functional.binary_cross_entropy_with_logits(network(first, second), same.float())

    fit_on_draws(network, draw, loss, schedule, job, stage)
    first, second = np.hstack([each.descriptors for each in sets])
    with torch.no_grad():
        logits = network.cpu()(torch.as_tensor(first), torch.as_tensor(second)).numpy()
    slope, _ = np.polyfit(np.linalg.norm(first - second, axis=1), logits, 1)
    return network, {
        "prior_logit": float(logit(POSITIVE_SHARE)),
        "logit_per_distance": max(-float(slope), 0.0),
    }
