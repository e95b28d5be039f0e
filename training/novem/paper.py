"""Fits and compares the three matchers, on the paper's split and on an identity-disjoint one."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt
from scipy.special import logit
from torch import nn

from reid_ros.core.arrays import Floats, Floats32
from reid_ros.errors import InputError
from reid_ros.models.bundle import Model, read_bundle
from reid_ros.models.weights import load_network
from training import processes
from training.backbones import BackboneSettings, embedding_card, new_embedding
from training.bundles import MODEL_LABELLED, add_model, copy_models
from training.data.layouts import read_dataset
from training.features import describe
from training.job import Job, Recipe
from training.novem import attributes, report
from training.novem.attribute_file import read_attribute_file
from training.novem.forest import fit_forest
from training.novem.pair_network import NetworkSettings, fit_pair_network, probabilities
from training.novem.pair_set import DISJOINT, PairSet, PairSettings, build_pair_set
from training.settings import Settings
from training.tables import Table

Method = Literal["lf-nn", "lf-rf", "hlvf-rf"]


class NovemSettings(Settings):
    methods: tuple[Method, ...] = Field(default=("lf-nn", "lf-rf", "hlvf-rf"), min_length=1)
    """The first one's bundle is the output folder itself, and the others' are subfolders."""
    pairs: PairSettings = PairSettings()
    features: BackboneSettings = BackboneSettings(backbone="resnet18.a1_in1k")
    network: NetworkSettings = NetworkSettings()
    trees: PositiveInt = 100
    """In each forest."""
    attribute_file: Path | None = None
    """A CSV file of attributes and confidences, for HLVF."""
    heads: attributes.HeadSettings = attributes.HeadSettings()


@dataclass(frozen=True)
class _Described:
    embedding: Model
    descriptors: Floats32
    class_counts: list[int] | None = None


def _attribute_features(job: Job, pair_set: PairSet, settings: NovemSettings) -> _Described | None:
    """From the attribute file, the heads in --models, or heads fitted to the data's labels."""
    dataset = pair_set.dataset
    heads = read_bundle(job.models).get("embedding") if job.models else None
    if job.models and (heads is None or heads.card.architecture != attributes.ARCHITECTURE):
        raise InputError(f"{job.models} holds no attribute heads. novem-attributes writes them.")
    if heads and settings.attribute_file:
        raise InputError("give HLVF either --models or attribute_file, not both.")
    given = None
    if settings.attribute_file:
        file = read_attribute_file(settings.attribute_file)
        dataset = file.labelling(dataset)
        classes = attributes.labelled_classes(dataset.records())
        given = file.descriptors(pair_set.records, classes)
    if heads is None:
        if given is None and not attributes.labelled_classes(dataset.train):
            return None
        # Also with a file: the running system has no service to ask, so heads stand in for it.
        attributes.fit_heads(replace(job, out=job.out / "heads"), dataset, settings.heads)
        heads = read_bundle(job.out / "heads")["embedding"]
    if given is None:
        given = describe(load_network(heads), heads.card, pair_set.records, job.device)
    counts = [len(values) for values in heads.card.options["classes"].values()]
    return _Described(heads, given, counts)


def _learned_features(job: Job, pair_set: PairSet, settings: BackboneSettings) -> _Described:
    card, network = embedding_card(settings), new_embedding(settings.backbone, settings.pretrained)
    origin = f"frozen {settings.backbone}"
    model = add_model(job.out / "features", "embedding", card, network, origin, {})
    return _Described(model, describe(network, card, pair_set.records, job.device))


def _work(job: Job, settings: NovemSettings) -> list[Table]:
    pair_set = build_pair_set(read_dataset(job.data), settings.pairs, job.seed)
    note = f"Data: {pair_set.dataset.name}."
    inputs: dict[Method, _Described] = {}
    if "hlvf-rf" in settings.methods:
        if found := _attribute_features(job, pair_set, settings):
            inputs["hlvf-rf"] = found
            source = settings.attribute_file or found.embedding.card.training_data
            note += f" HLVF: {', '.join(found.embedding.card.options['classes'])}, from {source}."
        elif set(settings.methods) == {"hlvf-rf"}:
            raise InputError(
                f"{attributes.no_attributes(pair_set.dataset)}. "
                "Give --models from novem-attributes, or --set attribute_file=CSV."
            )
        else:
            note += f" HLVF+RF is absent: {attributes.no_attributes(pair_set.dataset)}."
    if learned := [method for method in settings.methods if method != "hlvf-rf"]:
        inputs |= dict.fromkeys(learned, _learned_features(job, pair_set, settings.features))
    scores: dict[str, report.Scores] = {split: {} for split in pair_set.splits}
    for index, method in enumerate(sorted(inputs, key=settings.methods.index)):
        row = method.upper().replace("-", "+")
        if MODEL_LABELLED in inputs[method].embedding.card.training_data:
            row += f", {MODEL_LABELLED}"
        bundle = job.out / method if index else job.out
        for name, values in _fit(job, settings, method, inputs[method], pair_set, bundle).items():
            scores[name][row] = values
    tables = [pair_set.table()]
    for name, split in pair_set.splits.items():
        processes.once(partial(report.write_plots, job.out / name, split.test.same, scores[name]))
        tables += report.tables(name, split.test.same, scores[name], note)
    return tables


def _fit(
    job: Job,
    settings: NovemSettings,
    method: Method,
    given: _Described,
    pair_set: PairSet,
    bundle: Path,
) -> dict[str, Floats]:
    """Each split's test scores. The bundle gets the matcher that was tested on new vehicles."""
    embedding, descriptors = given.embedding, given.descriptors
    if method == "lf-nn":
        network = load_network(embedding)
        mirrored = describe(network, embedding.card, pair_set.records, job.device, mirrored=True)
        views = np.stack([descriptors, mirrored])
    scores = {}
    for name, split in pair_set.splits.items():
        matcher: nn.Module
        if method == "lf-nn":
            within = replace(job, out=job.out / name)
            card, matcher = fit_pair_network(
                within, views, split.train, split.validation, settings.network
            )
        else:
            card, matcher = fit_forest(
                descriptors, split.train, settings.trees, job.seed, given.class_counts
            )
        scores[name] = probabilities(matcher, descriptors, split.test, job.device)
        if name == DISJOINT:
            prior = float(logit(split.train.same.mean()))
            thresholds = {"prior_logit": prior, "logit_per_distance": 0.0}
            card = card.model_copy(update={"embedding": embedding.hash, "thresholds": thresholds})
            copy_models({"embedding": embedding}, bundle)
            figures = report.figures(split.test.same, scores[name])
            add_model(bundle, "matcher", card, matcher, pair_set.dataset.name, figures)
    return scores


def _recipe(name: str, summary: str, *methods: Method) -> Recipe[NovemSettings]:
    return Recipe(name, summary, NovemSettings(methods=methods), _work)


RECIPES = [
    _recipe("novem", "The whole NOVeM paper.", "lf-nn", "lf-rf", "hlvf-rf"),
    _recipe("novem-lf-nn", "Learned features and a neural network.", "lf-nn"),
    _recipe("novem-lf-rf", "Learned features and a random forest.", "lf-rf"),
    _recipe("novem-hlvf-rf", "Attributes and a random forest.", "hlvf-rf"),
]
