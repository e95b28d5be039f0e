"""The fine embedding of windshields (section 5.2.4)."""

from pydantic import NonNegativeFloat

from training.bundles import add_model, copy_models, earlier_models, marked
from training.c2f import published
from training.c2f.identities import check_matchable
from training.c2f.triplet import TripletSettings, check_batch, fit_triplets
from training.data.checks import check_identities, check_readable
from training.data.layouts import read_dataset
from training.data.splits import with_tests
from training.job import Job, Recipe
from training.tables import Table


class FineSettings(TripletSettings):
    min_width_px: NonNegativeFloat = 16
    """Matching ignores narrower windshields."""


def _work(job: Job, settings: FineSettings) -> list[Table]:
    models = earlier_models(job)
    dataset = read_dataset(job.data)
    check_identities(dataset)
    dataset = with_tests(dataset)
    validation = dataset.test_records()
    check_batch(dataset.train, settings)
    check_matchable(validation, "validation")
    check_readable(dataset.records())
    embedding, figures = fit_triplets(job, settings, dataset.train, validation)
    thresholds = {"coarse_weight": published.LAMBDA, "min_width_px": settings.min_width_px}
    card = embedding.card.model_copy(update={"thresholds": thresholds})
    data = marked(dataset.name, dataset.train)
    copy_models(models, job.out)
    add_model(job.out, "fine", card, embedding.network, data, figures)
    row = f"margin {settings.margin}, {settings.identities}x{settings.pictures}"
    return [
        Table(
            title="Table 5: fine triplet, on validation",
            rows={marked(row, dataset.train): figures},
            note=f"Data: {data}.",
            published=published.FINE,
        )
    ]


RECIPE = Recipe(
    "c2f-fine",
    "The fine triplet network, on the output of c2f-windshield-set.",
    FineSettings(
        width=152,
        height=62,
        mirror=False,
        margin=0.5,
        identities=17,
        pictures=8,
        epochs=240,
        learning_rate=0.0001,
        decay=0.9,
    ),
    _work,
    rows={
        f"margin-{margin}-{p}x{k}": {"margin": margin, "identities": p, "pictures": k}
        for margin, p, k in ((0.2, 20, 7), (0.5, 17, 8), (0.2, 35, 4), (0.5, 35, 4))
    },
)
