"""Losses that torch doesn't have."""

import torch
from pytorch_metric_learning.distances import LpDistance
from pytorch_metric_learning.losses import TripletMarginLoss
from pytorch_metric_learning.reducers import AvgNonZeroReducer
from torch import Tensor


def batch_all_triplet(descriptors: Tensor, identities: Tensor, margin: float) -> Tensor:
    """The hinge on squared distances, averaged over the batch's triplets that violate it."""
    triplets = TripletMarginLoss(
        margin,
        distance=LpDistance(normalize_embeddings=False, power=2),
        reducer=AvgNonZeroReducer(),
    )
    # Squared distances overflow half precision.
    with torch.autocast(descriptors.device.type, enabled=False):
        loss: Tensor = triplets(descriptors.float(), identities)
    return loss
