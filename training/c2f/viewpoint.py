"""The viewpoint classifier on frozen coarse descriptors (section 5.2.2)."""

from pathlib import Path

import numpy as np
import torch
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from reid_ros.errors import InputError
from reid_ros.labels import VIEWPOINTS
from reid_ros.models.bundle import ModelCard
from reid_ros.models.networks import perceptron
from reid_ros.models.weights import load_network
from training.bundles import add_model, copy_models, earlier_models, marked
from training.c2f import published
from training.classifier import Examples, accuracies, fit_classifier
from training.data.checks import check_readable
from training.data.layouts import read_dataset
from training.data.records import Dataset, Record
from training.data.splits import hold_out_identities, with_tests
from training.features import describe
from training.job import Job, Recipe
from training.settings import Settings
from training.tables import Table

_TEST_SHARE = 1400 / 5600
_VALIDATION_SHARE = 950 / (3250 + 950)


class ViewpointSettings(Settings):
    hidden: NonNegativeInt = 256
    """The hidden layer's width, or 0 for none."""
    sides: bool = False
    """Also learn side views. The paper has none, so pictures labelled so are left out."""
    epochs: PositiveInt = 150
    """The one with the best validation accuracy is kept."""
    batch: int = Field(default=64, ge=2)
    """Pictures in a batch. The paper gives none."""
    learning_rate: PositiveFloat = 0.01
    """Of SGD with momentum 0.9. The paper names no optimizer."""
    decay: PositiveFloat = 0.9
    """The factor on the learning rate."""
    decay_every: PositiveInt = 30
    """It is applied after each run of this many epochs."""

    @property
    def viewpoints(self) -> tuple[str, ...]:
        return VIEWPOINTS if self.sides else VIEWPOINTS[:2]


def read_viewpoints(path: Path, settings: ViewpointSettings) -> Dataset:
    """The labelled pictures, checked and with a test side."""
    dataset = read_dataset(path, folder_label="viewpoint")
    dataset = dataset.where(lambda record: record.labels.get("viewpoint") in settings.viewpoints)
    if len(seen := {record.labels["viewpoint"] for record in dataset.train}) < 2:
        raise InputError(
            f"{dataset.name} must label two viewpoints, but labels {', '.join(seen) or 'none'}. "
            "Give a CSV file with the columns path and viewpoint. c2f-propose drafts one."
        )
    check_readable(dataset.records())
    return with_tests(dataset, _TEST_SHARE)


def _work(job: Job, settings: ViewpointSettings) -> list[Table]:
    models = earlier_models(job, "embedding", "matcher")
    dataset = read_viewpoints(job.data, settings)
    coarse, network = models["embedding"], load_network(models["embedding"])

    def examples(records: list[Record]) -> Examples:
        classes = [[VIEWPOINTS.index(record.labels["viewpoint"])] for record in records]
        return describe(network, coarse.card, records, job.device), np.array(classes)

    train, validation = map(
        examples, hold_out_identities(dataset.train, _VALIDATION_SHARE, job.seed)
    )
    counts = [len(settings.viewpoints)]
    widths = [width for width in (train[0].shape[1], settings.hidden, *counts) if width]
    head = perceptron.Network(widths)
    fit_classifier(
        job,
        head,
        torch.optim.SGD(head.parameters(), settings.learning_rate, momentum=0.9),
        counts,
        train,
        validation,
        settings.epochs,
        settings.batch,
        rate=lambda epoch: settings.decay ** (epoch // settings.decay_every),
    )
    parts = {"validation": validation, "test": examples(dataset.test_records())}
    figures = {name: 100 * accuracies(head, counts, part)[0] for name, part in parts.items()}
    card = ModelCard(architecture="perceptron", options={"widths": widths}, embedding=coarse.hash)
    data = marked(dataset.name, dataset.records())
    copy_models(models, job.out)
    add_model(job.out, "viewpoint", card, head, data, figures)
    return [
        Table(
            title="Table 4: viewpoint accuracy",
            rows={marked("-".join(map(str, widths)), dataset.records()): figures},
            note=f"Data: {data}.",
            published=published.VIEWPOINT,
        )
    ]


RECIPE = Recipe(
    "c2f-viewpoint",
    "The viewpoint classifier, on the embedding in --models.",
    ViewpointSettings(),
    _work,
    rows={f"hidden-{width}": {"hidden": width} for width in (0, 32, 128, 256, 512)},
)
