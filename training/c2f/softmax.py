"""The baseline: an embedding that learns to classify its training identities (section 5.1)."""

from typing import Literal

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import nn
from torch.nn import functional

from training.c2f import published
from training.c2f.embedding import Embedding, EmbeddingSettings
from training.c2f.identities import read_identities
from training.classifier import accuracies
from training.data.checks import check_readable
from training.data.pairs import draw_pairs
from training.data.records import Subset, by_identity, codes
from training.data.splits import hold_out_pictures
from training.distance_matcher import PAIRS
from training.job import Job, Recipe
from training.loop import Task, fit
from training.sampling import pair_batches
from training.tables import Table


class SoftmaxSettings(EmbeddingSettings):
    validation: Literal["leave-identities-out", "leave-one-out"] = "leave-identities-out"
    """Picks the epoch by matching new identities, or by classifying a picture of each known one."""
    epochs: PositiveInt = 80
    """Each draws as many pictures as the training set has."""
    pairs: PositiveInt = 32
    """A batch has this many positive pairs, and as many negative ones."""
    learning_rate: PositiveFloat = 0.01
    """SGD's."""
    momentum: float = Field(default=0.9, ge=0, lt=1)
    """SGD's."""
    decay: PositiveFloat = 0.1
    """The factor on the learning rate."""
    decay_at: tuple[PositiveInt, ...] = (45, 70)
    """It is applied after each of these epochs."""


def _work(job: Job, settings: SoftmaxSettings) -> list[Table]:
    split = read_identities(job.data)
    check_readable(split.dataset.records())
    one_out = settings.validation == "leave-one-out"
    train, validation = split.train, split.validation
    if one_out:
        train, validation = hold_out_pictures(split.dataset.train, job.seed)
    paired = split.dataset.train if one_out else validation
    pairs = draw_pairs(paired, PAIRS, np.random.default_rng(job.seed))
    groups = by_identity(train)
    embedding = Embedding(job, settings)
    classifier = nn.Linear(embedding.network.width, len(groups))
    network = nn.Sequential(embedding.on_bytes, classifier)

    def validate() -> dict[str, float]:
        if not one_out:
            return embedding.score(Subset(validation)).figures()
        classes = codes(record.identity for record in train + validation)[len(train) :, None]
        examples = embedding.describe(validation), classes
        return {"Top-1": 100 * accuracies(classifier, [len(groups)], examples)[0]}

    task = Task(
        network,
        torch.optim.SGD(
            network.parameters(),
            settings.learning_rate,
            settings.momentum,
            weight_decay=settings.weight_decay,
        ),
        plan=lambda rng: pair_batches(groups, settings.pairs, rng)[: settings.max_batches],
        load=embedding.loader(train),
        loss=lambda pictures, identities: functional.cross_entropy(network(pictures), identities),
        validate=validate,
        keep_best="Top-1",
        rate=lambda epoch: settings.decay ** sum(epoch >= at for at in settings.decay_at),
    )
    fit(task, job.out, settings.epochs, job.seed, job.device)
    rows = embedding.finish(split.dataset, f"softmax, {settings.validation}", paired, pairs)
    note = f"Data: {split.dataset.name}."
    return [Table(title="Table 2: softmax", rows=rows, note=note, published=published.SOFTMAX)]


RECIPE = Recipe(
    "c2f-softmax",
    "The softmax baseline.",
    SoftmaxSettings(),
    _work,
    rows={name: {"validation": name} for name in ("leave-one-out", "leave-identities-out")},
)
