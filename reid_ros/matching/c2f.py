"""The coarse-to-fine rule of Katsaros et al., their equation 5."""

import numpy as np

from reid_ros.core.arrays import Bools, Floats, Floats32
from reid_ros.models.bundle import Bundle

NEAREST = 50
"""How many candidates, the nearest by coarse distance, are reranked."""


def reranked(
    coarse: Floats | Floats32, fine: Floats | Floats32, comparable: Bools, weight: float
) -> Floats32:
    """Distances, mixed with the windshields' where two crops share a viewpoint and show both.

    `weight` is the paper's lambda: the coarse distance's share.
    """
    return np.where(comparable, weight * coarse + (1 - weight) * fine, coarse).astype(np.float32)


def logit_shifts(
    coarse: Floats | Floats32, fine: Floats | Floats32, comparable: Bools, models: Bundle
) -> Floats:
    """What reranking adds to the matcher's log-odds."""
    weight = models["fine"].card.thresholds["coarse_weight"]
    shortening = np.where(comparable, coarse - reranked(coarse, fine, comparable, weight), 0.0)
    per_distance = models["matcher"].card.thresholds.get("logit_per_distance", 0)
    return np.asarray(per_distance * shortening, float)
