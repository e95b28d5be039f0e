"""Fits a descriptor: views of one vehicle by different cameras attract each other."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from reid_ros.models.preprocessing import Preprocessing
from reid_ros.models.weights import Normalize
from training.job import Job
from training.loop import Batch
from training.shipped.schedule import Schedule, fit_on_draws
from training.shipped.supply import Supply

_TEMPERATURE = 0.1


def fit_descriptor(
    network: nn.Module,
    size: Preprocessing,
    supplies: Sequence[Supply],
    schedule: Schedule,
    job: Job,
    stage: str,
) -> None:
    normalize, shape = Normalize(size).to(job.device), (size.width, size.height)

    def draw(rng: np.random.Generator) -> Batch:
        pictures, identities = [], []
        vehicles = [(supply, rows) for supply in supplies for rows in supply.draw(rng)]
        for identity, (supply, rows) in enumerate(vehicles):
            flip = rng.random() < 0.5
            pictures += [
                supply.picture(row, shape, flip, supply.flaws(rng), rng)[0] for row in rows
            ]
            identities += [identity] * len(rows)
        return np.array(pictures), np.array(identities)

    def loss(pictures: Tensor, identities: Tensor) -> Tensor:
        return contrastive(network(normalize(pictures)), identities)

    fit_on_draws(network, draw, loss, schedule, job, stage)


def contrastive(descriptors: Tensor, identities: Tensor) -> Tensor:
    """The mean cross-entropy of picking each positive from among it and its anchor's negatives."""
    logits = (descriptors @ descriptors.T).float() / _TEMPERATURE
    same = identities[:, None] == identities
    negatives = logits.masked_fill(same, -torch.inf).logsumexp(1, keepdim=True)
    return nn.functional.softplus(negatives - logits)[same.clone().fill_diagonal_(False)].mean()
