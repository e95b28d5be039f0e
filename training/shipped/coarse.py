"""The embedding and its matcher: fitted to simulated vehicles first, and then to real ones."""

import copy
from dataclasses import dataclass

import numpy as np
import torch

from reid_ros.core.arrays import Floats32
from reid_ros.models.bundle import ModelCard
from reid_ros.models.networks import siamese_head, two_branch_descriptor
from reid_ros.models.preprocessing import Preprocessing
from training.features import describe
from training.job import Job
from training.shipped.contrast import fit_descriptor
from training.shipped.matcher import Examples, examples, fit_matcher
from training.shipped.settings import ShippedSettings
from training.shipped.sources import Fold, Sources
from training.shipped.studio import photograph_bodies
from training.shipped.supply import Supply
from training.shipped.views import Views
from training.shipped.whitening import Sample, whitening

_BODY_SIZE = Preprocessing(width=64, height=64)
CARD = ModelCard(
    architecture="two_branch_descriptor",
    options={"width": 128, "body_width": 48, "cohort": 1024},
    preprocessing=Preprocessing(width=2 * _BODY_SIZE.width, height=2 * _BODY_SIZE.height),
)


@dataclass(frozen=True)
class Coarse:
    fold: Fold
    embedding: two_branch_descriptor.Network
    matcher: siamese_head.Network
    thresholds: dict[str, float]


def fit_coarse(
    sources: Sources, bodies: Views, settings: ShippedSettings, job: Job
) -> tuple[Coarse, list[Coarse]]:
    """The models to ship, and their siblings that each left a fold of the real vehicles out."""
    rng = np.random.default_rng([job.seed, 2])
    base = two_branch_descriptor.Network(**CARD.options, pretrained=settings.pretrained)
    supply = Supply(bodies, 22, 3, colour=1, blur=1)
    fit_descriptor(base.branches.body, _BODY_SIZE, [supply], settings.body, job, "body")

    folds = [Fold(index, settings.folds) for index in range(settings.folds)]
    everything = Fold(None, settings.folds)
    networks = _projected(base, [everything, *folds], sources, bodies, job)

    def scored(fold: Fold, views: Views) -> Examples:
        return examples(views, describe(networks[fold], CARD, views.records(), job.device), rng)

    unseen = photograph_bodies(settings.vehicles // 20, 3, rng)
    simulated = scored(everything, Supply(unseen, 0, 0, colour=0.6, blur=0.8).filmed(3, rng))
    # The head reads no direction, so it carries over from one embedding to a sibling.
    real = {fold: scored(fold, fold.held(sources.early)) for fold in folds}

    def matched(fold: Fold) -> Coarse:
        sets = [simulated, simulated, *(real[other] for other in folds if other != fold)]
        head = fit_matcher(sets, settings.matcher, job, f"matcher_{fold.name}")
        return Coarse(fold, networks[fold], *head)

    return matched(everything), [matched(fold) for fold in folds]


def _projected(
    base: two_branch_descriptor.Network,
    folds: list[Fold],
    sources: Sources,
    bodies: Views,
    job: Job,
) -> dict[Fold, two_branch_descriptor.Network]:
    rng = np.random.default_rng([job.seed, 5])
    simulated = Supply(bodies.where(bodies.identities < 600), 0, 0, colour=0.7, blur=0.7)
    types = Supply(sources.types.where(sources.types.identities % 4 == 0), 0, 0, 0.6, 0.7)
    # The views, the weights of their nuisance and their signal, and whether folds part them.
    parts = [
        (sources.four_wheelers, 1.0, 1.0, True),
        (sources.early, 0.5, 0.3, True),
        (sources.motorcycles, 0.5, 0.0, False),
        (simulated.filmed(1, rng), 0.3, 0.3, False),
        (types.filmed(1, rng), 0.0, 0.3, False),
    ]
    features: list[Floats32] = [
        describe(base.branches, CARD, views.records(), job.device) for views, *_ in parts
    ]
    networks = {}
    for fold in folds:
        samples = []
        for (views, nuisance, signal, parted), values in zip(parts, features, strict=True):
            kept = ~(fold.holds(views) & parted)
            samples.append(Sample(values[kept], views.identities[kept], nuisance, signal))
        network = networks[fold] = copy.deepcopy(base).cpu()
        weight, bias = whitening(samples, base.branches.widths, network.projection.out_features)
        state = {"weight": torch.as_tensor(weight), "bias": torch.as_tensor(bias)}
        network.projection.load_state_dict(state)
        _, roundabout, _, drawn, _ = samples
        real = rng.permutation(roundabout.features)[: len(network.cohort) // 4]
        cohort = np.vstack([real, rng.choice(drawn.features, len(network.cohort) - len(real))])
        network.cohort = network.appearance(torch.as_tensor(cohort)).detach()
    return networks
