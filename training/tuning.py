"""Tunes the shipped embedding on a user's crops, and compares the two on vehicles held out."""

from dataclasses import replace

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from sklearn.metrics import average_precision_score
from torch import Tensor, nn

from reid_ros.core.arrays import Ints, Pixels
from reid_ros.matching.matcher import Matcher
from reid_ros.models.bundle import Bundle, Model, in_torch, read_bundle
from reid_ros.models.weights import load_network, with_preprocessing
from training import processes
from training.bundles import add_model, copy_models, earlier_models
from training.c2f.cmc_report import score_rows, write_cmc
from training.c2f.identities import check_matchable, read_identities
from training.c2f.protocol import COARSE, DRAWS, RANKS, Score, score_subset
from training.cosine_matcher import FITTED_LIMIT, Drawn, add_cosine_matcher, drawn_pairs
from training.data.checks import check_readable
from training.data.leaks import leak_warning
from training.data.records import Record, Subset, by_identity, codes
from training.data.splits import hold_out_identities
from training.features import describe
from training.job import Job, Recipe
from training.loop import Batch, Task, fit
from training.losses import batch_all_triplet
from training.sampling import identity_batches
from training.settings import Settings
from training.tables import Table

_VALIDATION_SHARE = 0.2
_TRIMMED_SHARE = 0.06
_AP = "AP of pairs"
_REPLACED = ("embedding", "fine")


class TuningSettings(Settings):
    epochs: PositiveInt = 20
    """Each is one pass over the identities. The best on validation is kept."""
    learning_rate: PositiveFloat = 0.00005
    """Adam's, at the start."""
    identities: int = Field(default=16, ge=2)
    """Vehicles in a batch."""
    pictures: int = Field(default=3, ge=2)
    """Pictures of each."""
    margin: PositiveFloat = 0.3
    """The triplet loss's, in squared distance."""
    caution: NonNegativeFloat = 0.5
    """The penalty on leaving the former descriptors. It keeps a few vehicles from spoiling them."""
    draws: PositiveInt = DRAWS
    """Match rates are the mean over this many galleries."""


def _work(job: Job, settings: TuningSettings) -> list[Table]:
    dataset = read_identities(job.data).dataset
    # More than the papers hold out, since the matcher is fitted to these too.
    train, validation = hold_out_identities(dataset.train, _VALIDATION_SHARE, seed=0)
    check_matchable(train, "training")
    pairs, test_pairs = drawn_pairs(validation), drawn_pairs(dataset.test_records())
    check_readable(dataset.records())
    models = earlier_models(job, "embedding", "matcher")
    start = models["embedding"]
    network = load_network(start)

    def score(subset: Subset) -> Score:
        descriptors = describe(network, start.card, subset.records + subset.queries, job.device)
        return score_subset(subset, descriptors, draws=settings.draws, device=job.device)[COARSE]

    def validate() -> dict[str, float]:
        # Top-1 alone moves in too large steps to choose an epoch by.
        curve = score(Subset(validation)).curve
        return {"Top-1": curve[0], "MRR": np.diff(curve, prepend=0) @ (1 / np.arange(1, RANKS + 1))}

    former = "before" if start.folder == job.models else "shipped"
    scores = {name: {former: score(subset)} for name, subset in dataset.tests.items()}
    task = _task(start, network, train, settings, job)
    task = replace(task, validate=validate, keep_best="MRR")
    fit(task, job.out, settings.epochs, job.seed, job.device)
    for name, subset in dataset.tests.items():
        scores[name]["tuned"] = score(subset)
    processes.once(lambda: write_cmc(job.out, scores))

    rows, data = score_rows(scores), f"{start.card.training_data} Tuned on {dataset.name}.".strip()
    # A fine embedding's weight, and any head, suit only the former descriptors.
    kept = {r: m for r, m in models.items() if not m.card.embedding and r not in _REPLACED}
    copy_models(kept, job.out)
    tuned = add_model(job.out, "embedding", start.card, network, data, rows["tuned"])
    descriptors = describe(network, start.card, pairs.records, job.device)
    add_cosine_matcher(tuned, descriptors, pairs, FITTED_LIMIT, dataset.name)
    for name, bundle in ((former, models), ("tuned", read_bundle(job.out))):
        rows[name][_AP] = _pair_precision(bundle, test_pairs, job)
    vehicles, better = (
        len(by_identity(dataset.test_records())),
        rows["tuned"][_AP] > rows[former][_AP],
    )
    advice = "" if better else f" Tuning didn't raise the {_AP}, so keep the former models."
    note = f"Data: {vehicles} vehicles of {dataset.name} that the tuning never saw.{advice}"
    title = "The embedding, before and after"
    return [Table(title=title, rows=rows, note=note + leak_warning(models, dataset))]


def _pair_precision(models: Bundle, drawn: Drawn, job: Job) -> float:
    """Of the embedding and its matcher together, which is what fusion hears."""
    embedding = models["embedding"]
    descriptors = describe(load_network(embedding), embedding.card, drawn.records, job.device)
    logits = Matcher(in_torch(models), job.device).logits(*descriptors[drawn.pairs.rows.T])
    return float(100 * average_precision_score(drawn.pairs.same, logits))


def _task(
    start: Model, network: nn.Module, train: list[Record], settings: TuningSettings, job: Job
) -> Task[Ints]:
    size, on_bytes = start.card.preprocessing, with_preprocessing(network, start.card)
    assert size is not None
    groups, identities = by_identity(train), codes(record.identity for record in train)
    former = describe(network, start.card, train, job.device)

    def load(rows: Ints, rng: np.random.Generator) -> Batch:
        pictures = [_trimmed(train[row].picture(), rng) for row in rows]
        return size.batch(pictures), identities[rows], former[rows]

    def loss(pictures: Tensor, names: Tensor, wanted: Tensor) -> Tensor:
        # A few vehicles would spoil the batch norms' statistics.
        descriptors: Tensor = on_bytes.eval()(pictures)
        drift = (descriptors - wanted).square().sum(1).mean()
        return batch_all_triplet(descriptors, names, settings.margin) + settings.caution * drift

    count = min(settings.identities, len(groups))
    return Task(
        on_bytes,
        torch.optim.Adam(network.parameters(), settings.learning_rate),
        plan=lambda rng: identity_batches(groups, count, settings.pictures, rng),
        load=load,
        loss=loss,
        rate=lambda epoch: 1 - epoch / settings.epochs,
    )


def _trimmed(picture: Pixels, rng: np.random.Generator) -> Pixels:
    """As another detector might have cut it."""
    height, width = picture.shape[:2]
    sides = height, width, height, width
    top, left, bottom, right = (rng.random(4) * _TRIMMED_SHARE * sides).astype(int)
    return picture[top : height - bottom, left : width - right]


RECIPE = Recipe(
    "tune", "Tune the shipped embedding on your crops, and compare.", TuningSettings(), _work
)
