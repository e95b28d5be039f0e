"""Fits the fully connected network that scores two concatenated descriptors."""

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import nn
from torch.nn import functional

from reid_ros.core.arrays import Floats, Floats32, Ints
from reid_ros.models.bundle import ModelCard
from reid_ros.models.networks import pair_perceptron
from reid_ros.models.runtime import Device
from training.data.pairs import Pairs
from training.job import Job
from training.loop import Batch, Task, fit
from training.metrics import average_precision
from training.sampling import shuffled_batches
from training.settings import Settings


class NetworkSettings(Settings):
    hidden: tuple[PositiveInt, ...] = (512, 256, 64)
    """The widths between the two descriptors and the one output."""
    epochs: PositiveInt = 50
    """The paper gives none. The one with the best validation AP is kept."""
    batch: int = Field(default=256, ge=2)
    """Pairs in a batch."""
    learning_rate: PositiveFloat = 0.001
    """Adam's."""


def probabilities(
    matcher: nn.Module, descriptors: Floats32, pairs: Pairs, device: Device
) -> Floats:
    """(P,) in the pairs' own order of cameras, as the paper scores them."""
    first, second = torch.as_tensor(descriptors[pairs.rows.T], device=device)
    with torch.no_grad():
        logits = matcher.to(device).eval()(first, second)
    return np.asarray(logits.cpu().double().sigmoid())


def fit_pair_network(
    job: Job, views: Floats32, train: Pairs, validation: Pairs, settings: NetworkSettings
) -> tuple[ModelCard, pair_perceptron.Network]:
    """`views` is (2, N, D): each picture's descriptor, and that of its mirror image."""
    options = {"width": views.shape[2], "hidden": list(settings.hidden)}
    card = ModelCard(architecture="pair_perceptron", options=options)
    # The first weights must not depend on which other models this run has fitted before.
    torch.manual_seed(job.seed)
    network = pair_perceptron.Network(**card.options)

    def load(chosen: Ints, rng: np.random.Generator) -> Batch:
        rows = train.rows[chosen].T
        first, second = views[rng.integers(2, size=rows.shape), rows]
        return first, second, train.same[chosen].astype(np.float32)

    def validate() -> dict[str, float]:
        scores = probabilities(network, views[0], validation, job.device)
        return {"AP": average_precision(validation.same, scores)}

    task = Task(
        network,
        torch.optim.Adam(network.parameters(), settings.learning_rate),
        plan=lambda rng: shuffled_batches(len(train), settings.batch, rng),
        load=load,
        loss=lambda a, b, same: functional.binary_cross_entropy_with_logits(network(a, b), same),
        validate=validate,
        keep_best="AP",
    )
    fit(task, job.out, settings.epochs, job.seed, job.device)
    return card, network
