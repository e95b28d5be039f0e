"""Fits the heads that tell a vehicle's type, colour, make and model, from frozen features."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from reid_ros.core.arrays import Ints
from reid_ros.errors import InputError
from reid_ros.models.bundle import ModelCard
from reid_ros.models.networks import attribute_heads
from training.backbones import BackboneSettings, new_embedding
from training.bundles import add_model, marked
from training.classifier import Examples, accuracies, fit_classifier
from training.data.checks import check_readable
from training.data.layouts import read_dataset
from training.data.pairs import Pairs
from training.data.records import ATTRIBUTES, Classes, Dataset, Record, Subset
from training.data.splits import hold_out_identities, with_tests
from training.distance_matcher import PAIRS, add_distance_matcher
from training.features import describe
from training.job import Job, Recipe
from training.novem.simulated_colours import simulated_colours
from training.tables import Table

ARCHITECTURE = "attribute_heads"


class HeadSettings(BackboneSettings):
    backbone: str = "resnet18.a1_in1k"
    """A timm model, which stays frozen."""
    epochs: PositiveInt = 30
    """The one with the best validation accuracy is kept."""
    batch: int = Field(default=64, ge=2)
    """Pictures in a batch."""
    learning_rate: PositiveFloat = 0.002
    """Adam's, at the start of a cosine decay."""
    weight_decay: NonNegativeFloat = 0.001
    """The L2 penalty."""


class AttributeSettings(HeadSettings):
    folders: Literal["type", "colour", "make", "model"] | None = None
    """If the data is a folder for each value of an attribute: that attribute."""
    simulated_scenes: NonNegativeInt = 0
    """Learn colours from this many simulated intersections, if the data has no such labels."""


def labelled_classes(records: Sequence[Record]) -> Classes:
    """An attribute that has no labels, or only one value, is absent."""
    values = {name: {r.labels[name] for r in records if name in r.labels} for name in ATTRIBUTES}
    return {name: sorted(found) for name, found in values.items() if len(found) > 1}


def no_attributes(dataset: Dataset) -> str:
    return f"{dataset.name} labels no type, colour, make or model with two values or more"


def fit_heads(job: Job, dataset: Dataset, settings: HeadSettings) -> Table:
    """Writes a bundle whose descriptors are the attributes' probabilities."""
    classes = labelled_classes(dataset.records())
    if not labelled_classes(dataset.train):
        raise InputError(f"{no_attributes(dataset)}. Give them as columns of a CSV file.")
    labelled = dataset.where(lambda record: not classes.keys().isdisjoint(record.labels))
    train, validation = hold_out_identities(labelled.train, 0.1, job.seed)
    test = labelled.test_records()
    check_readable(train + validation + test)
    card = ModelCard(
        architecture=ARCHITECTURE,
        options={"backbone": settings.backbone, "classes": classes},
        preprocessing=settings.preprocessing,
    )
    features = new_embedding(settings.backbone, settings.pretrained)
    network = attribute_heads.Network(**card.options)
    network.features = features

    def examples(records: list[Record]) -> Examples:
        return describe(features, card, records, job.device), _class_numbers(records, classes)

    heads, counts, held = network.heads, network.class_counts, examples(validation)
    optimizer = torch.optim.Adam(
        heads.parameters(), settings.learning_rate, weight_decay=settings.weight_decay
    )
    fit_classifier(
        job,
        heads,
        optimizer,
        counts,
        examples(train),
        held,
        settings.epochs,
        settings.batch,
        rate=lambda epoch: (1 + math.cos(math.pi * epoch / settings.epochs)) / 2,
    )
    tested = accuracies(heads, counts, examples(test)) if test else [math.nan] * len(counts)
    figures = {
        name: value for name, value in zip(classes, tested, strict=True) if not math.isnan(value)
    }
    data = marked(dataset.name, train)
    model = add_model(job.out, "embedding", card, network, data, figures)
    descriptors = describe(network, card, validation, job.device)
    add_distance_matcher(job.out, model, descriptors, _alike_and_any(held[1], job.seed))
    rows = {
        marked(name, train): {"classes": len(values)}
        | ({"test accuracy": figures[name]} if name in figures else {})
        for name, values in classes.items()
    }
    return Table(title="Attribute heads", rows=rows, note=f"Data: {data}.")


def _class_numbers(records: Sequence[Record], classes: Classes) -> Ints:
    """(N, A), with -1 where a label is missing."""
    columns = []
    for name, values in classes.items():
        number = {value: index for index, value in enumerate(values)} | {"": -1}
        columns.append([number[record.labels.get(name, "")] for record in records])
    return np.array(columns).T


def _alike_and_any(classes: Ints, seed: int) -> Pairs:
    """Pairs that need no identities: one vehicle has one set of labels, and two have any."""
    rng = np.random.default_rng(seed)
    anyone = rng.integers(len(classes), size=(PAIRS // 2, 2))
    alike = [
        (row, rng.choice(np.flatnonzero((classes == classes[row]).all(1)))) for row in anyone[:, 0]
    ]
    return Pairs(np.vstack([alike, anyone]), np.arange(2 * len(anyone)) < len(anyone))


def _work(job: Job, settings: AttributeSettings) -> list[Table]:
    dataset = with_tests(read_dataset(job.data, settings.folders))
    if settings.simulated_scenes:
        if "colour" in labelled_classes(dataset.records()):
            raise InputError(f"{dataset.name} has its own colours. Set simulated_scenes to 0.")
        drawn = with_tests(Dataset("simulator", simulated_colours(settings.simulated_scenes)))
        dataset = Dataset(
            f"{dataset.name}, with colours from the simulator",
            dataset.train + drawn.train,
            {"test": Subset(dataset.test_records() + drawn.test_records())},
        )
    return [fit_heads(job, dataset, settings)]


RECIPE = Recipe("novem-attributes", "The attribute heads behind HLVF.", AttributeSettings(), _work)
