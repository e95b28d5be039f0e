"""Trains an embedding with the batch-all triplet loss."""

import numpy as np
import torch
from pydantic import Field, PositiveFloat, PositiveInt

from reid_ros.core.arrays import Ints
from reid_ros.errors import InputError
from training.c2f.embedding import Embedding, EmbeddingSettings
from training.c2f.identities import check_matchable
from training.data.records import Record, Subset, by_identity
from training.job import Job
from training.loop import Task, fit
from training.losses import batch_all_triplet
from training.sampling import identity_batches


class TripletSettings(EmbeddingSettings):
    """The defaults are the coarse network's."""

    margin: PositiveFloat = 0.3
    """Alpha, in squared distance."""
    identities: int = Field(default=18, ge=2)
    """P: identities in a batch."""
    pictures: int = Field(default=4, ge=2)
    """K: pictures of each."""
    epochs: PositiveInt = 300
    """Each is one pass over the identities."""
    learning_rate: PositiveFloat = 0.0002
    """Adam's."""
    decay: PositiveFloat = 0.85
    """The factor on the learning rate."""
    decay_every: PositiveInt = 30
    """It is applied after each run of this many epochs."""


def check_batch(train: list[Record], settings: TripletSettings) -> None:
    check_matchable(train, "training")
    if (count := len(by_identity(train))) < settings.identities:
        raise InputError(
            f"a batch takes {settings.identities} identities, but only {count} are left to train "
            f"on. Add vehicles, or lower the setting 'identities' to {count} or less."
        )


def fit_triplets(
    job: Job, settings: TripletSettings, train: list[Record], validation: list[Record]
) -> tuple[Embedding, dict[str, float]]:
    """The embedding with the best Top-1 on `validation`, and its match rates there."""
    embedding, groups = Embedding(job, settings), by_identity(train)
    network = embedding.on_bytes

    def plan(rng: np.random.Generator) -> list[Ints]:
        batches = identity_batches(groups, settings.identities, settings.pictures, rng)
        return batches[: settings.max_batches]

    task = Task(
        network,
        torch.optim.Adam(
            network.parameters(), settings.learning_rate, weight_decay=settings.weight_decay
        ),
        plan=plan,
        load=embedding.loader(train),
        loss=lambda pictures, names: batch_all_triplet(network(pictures), names, settings.margin),
        validate=lambda: embedding.score(Subset(validation)).figures(),
        keep_best="Top-1",
        rate=lambda epoch: settings.decay ** (epoch // settings.decay_every),
    )
    best = fit(task, job.out, settings.epochs, job.seed, job.device)
    return embedding, {name: best[name] for name in ("Top-1", "Top-5")}
