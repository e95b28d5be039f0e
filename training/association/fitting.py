"""Fits the association model's weights to labelled pairs."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from reid_ros.errors import InputError
from reid_ros.fusion.tracking import features
from reid_ros.fusion.tracking.model import AssociationModel
from reid_ros.models.networks.association_perceptron import Network
from training.association.examples import Examples
from training.job import Job
from training.loop import Task, fit
from training.muon import Muon

_BATCH = 2048
# Added to the inputs. Without it, the cameras' records would tell the model which scene it is in.
_NOISE, _CAMERAS_NOISE = 0.04, 0.3
_DECAY = 0.15


def in_numpy(network: Network) -> AssociationModel:
    return AssociationModel(
        {name: value.detach().cpu().numpy().copy() for name, value in network.items()}
    )


def fit_network(
    network: Network,
    examples: Examples,
    steps: int,
    rate: float,
    job: Job,
    stage: str,
    appearance_only: bool = False,
) -> None:
    """With `appearance_only`, pairs without descriptors keep their log-odds."""
    optimizer: torch.optim.Optimizer
    if appearance_only:
        examples = examples[examples.inputs[:, features.APPEARANCE] != 0]
        if not len(examples):
            raise InputError("no scene had descriptors to fit to. Raise --set scenes.")
        free = torch.arange(features.WIDTH)[:, None] >= features.APPEARANCE
        network["first_weight"].register_hook(lambda gradient: gradient * free)
        optimizer = torch.optim.Adam([network["first_weight"]], rate)
    else:
        optimizer = Muon(network.parameters(), rate, weight_decay=_DECAY)
    odds = np.cumsum(np.sqrt(examples.weights, dtype=float))
    scale = float(odds[-1] / examples.weights.sum(dtype=float))

    noise = torch.full((features.WIDTH,), _NOISE)
    noise[features.CAMERAS : features.APPEARANCE] = _CAMERAS_NOISE

    def load(_: int, rng: np.random.Generator) -> list[Any]:
        """Half of a pair's weight is in how often it is drawn."""
        drawn = examples[np.searchsorted(odds, rng.random(_BATCH) * odds[-1])]
        return [drawn.inputs, drawn.context, drawn.same, scale * np.sqrt(drawn.weights)]

    def loss(inputs: Tensor, context: Tensor, same: Tensor, weights: Tensor) -> Tensor:
        model = AssociationModel(dict(network.items()))
        alone, summary = model.alone(inputs + noise * torch.randn(inputs.shape) * (inputs != 0))
        # The rivals' log-odds are the former model's, which a frozen second stage can't follow.
        stages = [alone] if appearance_only else [alone, model.among(summary, context.float())]
        both = torch.stack(stages)
        return functional.binary_cross_entropy_with_logits(
            both, same.float().expand_as(both), weights
        )

    task = Task(
        network,
        optimizer,
        plan=lambda _: range(steps),
        load=load,
        loss=loss,
        rate=lambda done: min(30 * done + 0.02, 1 - done),
    )
    fit(task, job.out / "stages" / stage, 1, job.seed, "cpu")
