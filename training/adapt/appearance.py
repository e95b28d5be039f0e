"""A small embedding and its Siamese head, tuned on a site's own identities.

A site's few dozen vehicles are learnt by heart, so the embedding also keeps close to the default
one, and goes on telling simulated vehicles apart.
"""

from contextlib import suppress
from dataclasses import dataclass
from typing import cast

import numpy as np
from torch import Tensor, nn

from reid_ros.core.arrays import Floats32
from reid_ros.errors import InputError
from reid_ros.models.bundle import ModelCard, load_models
from reid_ros.models.networks import mobile_descriptor, siamese_head, two_branch_descriptor
from reid_ros.models.preprocessing import Preprocessing
from reid_ros.models.weights import Normalize, load_network
from training.adapt.identities import Identities
from training.adapt.settings import AdaptSettings
from training.features import describe
from training.job import Job
from training.loop import Batch
from training.shipped.contrast import contrastive
from training.shipped.matcher import Examples, examples, fit_matcher
from training.shipped.schedule import Schedule, fit_on_draws
from training.shipped.studio import photograph_bodies
from training.shipped.supply import Supply
from training.shipped.views import Views, shrunk, views_of

_SIZE = Preprocessing(width=64, height=64)
CARD = ModelCard(
    architecture="mobile_descriptor", options={"stages": 5, "width": 128}, preprocessing=_SIZE
)
MIN_IDENTITIES = 6
_HEAD = Schedule(steps=300, learning_rate=0.02)
# One in this many is kept from the embedding, for the head to see how it does on new vehicles.
_UNSEEN_EVERY = 3
_MIMICRY_WEIGHT = 6.0


@dataclass(frozen=True)
class Appearance:
    embedding: mobile_descriptor.Network
    matcher: siamese_head.Network
    thresholds: dict[str, float]


def fit_appearance(site: Identities, settings: AdaptSettings, job: Job) -> Appearance:
    rng = np.random.default_rng([job.seed, 1])
    views = shrunk(views_of(site.records))
    unseen = views.identities % _UNSEEN_EVERY == 0
    bodies = photograph_bodies(settings.simulated, 4, rng)
    drawn = bodies.identities % 5 > 0
    network = _tuned(
        views.where(~unseen), site.descriptors[~unseen], bodies.where(drawn), settings, job
    )

    def scored(each: Views) -> Examples:
        return examples(each, describe(network, CARD, each.records(), job.device), rng)

    simulated = Supply(bodies.where(~drawn), 0, 0, colour=0.6, blur=0.8).filmed(3, rng)
    sets = [scored(simulated)]
    with suppress(InputError):  # Slow cameras may show no vehicle twice at one moment.
        sets.append(scored(views.where(unseen)))
    return Appearance(network, *fit_matcher(sets, _HEAD, job, "matcher"))


def _tuned(
    site: Views, defaults: Floats32, bodies: Views, settings: AdaptSettings, job: Job
) -> mobile_descriptor.Network:
    default = cast(two_branch_descriptor.Network, load_network(load_models()["embedding"]))
    network = mobile_descriptor.Network(**CARD.options)
    network.trunk, network.widen = default.branches.body.trunk, default.branches.body.widen
    normalize = Normalize(_SIZE).to(job.device)
    real = Supply(site, 8, 4, colour=0.3, blur=0.2, jitter=0.04)
    simulated = Supply(bodies, 10, 3, colour=0.8, blur=0.8)

    def draw(rng: np.random.Generator) -> Batch:
        vehicles = [(supply, rows) for supply in (real, simulated) for rows in supply.draw(rng)]
        pictures = [
            supply.picture(row, (_SIZE.width, _SIZE.height), False, supply.flaws(rng), rng)[0]
            for supply, rows in vehicles
            for row in rows
        ]
        identities = np.repeat(np.arange(len(vehicles)), [len(rows) for _, rows in vehicles])
        known = np.concatenate([rows for supply, rows in vehicles if supply is real])
        return np.array(pictures), identities, defaults[known]

    def loss(pictures: Tensor, identities: Tensor, wanted: Tensor) -> Tensor:
        descriptors: Tensor = network(normalize(pictures))
        mimicry = (descriptors[: len(wanted)] - wanted).square().sum(1).mean()
        # The last element is the commonness, which says nothing of who it is.
        appearance = nn.functional.normalize(descriptors[:, :-1])
        return contrastive(appearance, identities) + _MIMICRY_WEIGHT * mimicry

    fit_on_draws(network, draw, loss, settings.embedding, job, "embedding")
    return network
