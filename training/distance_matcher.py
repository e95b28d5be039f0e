"""Fits the matcher that lets an embedding run by itself: a logistic curve on its distance."""

from pathlib import Path

import numpy as np
import torch
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from reid_ros.core.arrays import Floats32
from reid_ros.models.bundle import Model, ModelCard
from reid_ros.models.networks import distance_logistic
from training.bundles import add_model
from training.data.pairs import Pairs

PAIRS = 2000
"""Plenty for two parameters."""


def add_distance_matcher(
    folder: Path, embedding: Model, descriptors: Floats32, pairs: Pairs
) -> None:
    first, second = descriptors[pairs.rows.T]
    distances = np.linalg.norm(first - second, axis=1)
    # In units of their spread, so that the penalty means the same for every embedding.
    spread = max(float(distances.std()), 1e-6)
    curve = LogisticRegression().fit(distances[:, None].astype(float) / spread, pairs.same)
    slope = float(curve.coef_[0, 0]) / spread
    card = ModelCard(
        architecture="distance_logistic",
        options={"width": descriptors.shape[1]},
        embedding=embedding.hash,
        thresholds={
            "prior_logit": float(logit(pairs.same.mean())),
            "logit_per_distance": max(-slope, 0.0),
            "symmetric": 1,
        },
    )
    network = distance_logistic.Network(**card.options)
    network.line.load_state_dict(
        {"weight": torch.tensor([[slope]]), "bias": torch.tensor(curve.intercept_)}
    )
    add_model(folder, "matcher", card, network, embedding.card.training_data, {})
