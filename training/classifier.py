"""Fits a head that classifies fixed descriptors."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from reid_ros.core.arrays import Floats32, Ints
from training.job import Job
from training.loop import Task, fit
from training.sampling import shuffled_batches

Examples = tuple[Floats32, Ints]
"""(N, D) descriptors, and (N, A) their class for each of A questions, or -1 if unlabelled."""


def accuracies(head: nn.Module, class_counts: Sequence[int], examples: Examples) -> list[float]:
    """For each question, among the examples that are labelled for it. NaN if none is."""
    descriptors, classes = examples
    with torch.no_grad():
        logits = head(torch.as_tensor(descriptors, device=next(head.parameters()).device)).cpu()
    return [
        float((part.argmax(1) == wanted)[wanted >= 0].double().mean())
        for part, wanted in zip(logits.split(class_counts, 1), torch.tensor(classes.T), strict=True)
    ]


def fit_classifier(
    job: Job,
    head: nn.Module,
    optimizer: torch.optim.Optimizer,
    class_counts: Sequence[int],
    train: Examples,
    validation: Examples,
    epochs: int,
    batch: int,
    rate: Callable[[float], float],
) -> None:
    """Keeps the epoch with the best mean accuracy on `validation`."""

    def loss(descriptors: Tensor, classes: Tensor) -> Tensor:
        parts = zip(head(descriptors).split(class_counts, 1), classes.T, strict=True)
        losses = [
            functional.cross_entropy(logits, wanted, ignore_index=-1, reduction="none")
            for logits, wanted in parts
        ]
        return torch.stack(losses).sum(0).mean()

    task = Task(
        head,
        optimizer,
        plan=lambda rng: shuffled_batches(len(train[0]), batch, rng),
        load=lambda rows, rng: (train[0][rows], train[1][rows]),
        loss=loss,
        validate=lambda: {
            "accuracy": float(np.nanmean(accuracies(head, class_counts, validation)))
        },
        keep_best="accuracy",
        rate=rate,
    )
    fit(task, job.out, epochs, job.seed, job.device)
