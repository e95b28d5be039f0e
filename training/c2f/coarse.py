"""The coarse embedding of whole vehicles (section 5.2.1)."""

import numpy as np

from training.c2f import published
from training.c2f.identities import read_identities
from training.c2f.triplet import TripletSettings, check_batch, fit_triplets
from training.data.checks import check_readable
from training.data.pairs import draw_pairs
from training.distance_matcher import PAIRS
from training.job import Job, Recipe
from training.tables import Table


def _work(job: Job, settings: TripletSettings) -> list[Table]:
    split = read_identities(job.data)
    check_batch(split.train, settings)
    check_readable(split.dataset.records())
    pairs = draw_pairs(split.validation, PAIRS, np.random.default_rng(job.seed))
    embedding, _ = fit_triplets(job, settings, split.train, split.validation)
    rows = embedding.finish(split.dataset, f"margin {settings.margin}", split.validation, pairs)
    note = f"Data: {split.dataset.name}."
    return [
        Table(title="Table 3: coarse triplet", rows=rows, note=note, published=published.COARSE)
    ]


RECIPE = Recipe(
    "c2f-coarse",
    "The coarse triplet network.",
    TripletSettings(),
    _work,
    rows={f"margin-{margin}": {"margin": margin} for margin in (0.7, 0.3)},
)
