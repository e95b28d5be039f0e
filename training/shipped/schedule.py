"""The optimizer and the schedule that all the shipped networks are fitted with."""

import math
from collections.abc import Callable

import numpy as np
import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor, nn

from training.job import Job
from training.loop import Batch, Task, fit
from training.settings import Settings

_STEPS_PER_EPOCH = 200
_WARM_UP = 0.05


class Schedule(Settings):
    steps: PositiveInt
    """How many batches to learn from."""
    learning_rate: PositiveFloat
    """At its peak. It warms up, and then falls to zero."""


def fit_on_draws(
    network: nn.Module,
    draw: Callable[[np.random.Generator], Batch],
    loss: Callable[..., Tensor],
    schedule: Schedule,
    job: Job,
    stage: str,
    optimizer: Callable[..., torch.optim.Optimizer] = torch.optim.AdamW,
) -> None:
    """Fits the network to freshly drawn batches."""
    epochs = math.ceil(schedule.steps / _STEPS_PER_EPOCH)
    network.to(job.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    task = Task(
        network,
        optimizer(network.parameters(), schedule.learning_rate, weight_decay=0.03),
        plan=lambda _: range(schedule.steps // epochs),
        load=lambda _, rng: draw(rng),
        loss=loss,
        rate=lambda epoch: min(epoch / epochs / _WARM_UP + 0.02, (1 - epoch / epochs) * 1.4, 1),
    )
    fit(task, job.out / "stages" / stage, epochs, job.seed, job.device)
