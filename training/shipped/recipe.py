"""Fits and scores every model of the shipped bundle but the detector."""

import numpy as np
from torch import nn

from reid_ros.models.bundle import Model, ModelCard, Role, read_bundle
from training.bundles import add_model, halved
from training.features import torch_describer
from training.job import Job, Recipe
from training.shipped import coarse, fine, fine_scores, pair_scores
from training.shipped.baseline import Baseline
from training.shipped.settings import ShippedSettings
from training.shipped.sources import read_sources
from training.shipped.studio import photograph_bodies
from training.tables import Table

_TRAINING_DATA = (
    "ImageNet weights from timm; simulated vehicles; "
    "vehicle_types (Zenodo record 6634554, CC BY 4.0); "
    "two_camera_crops (Nguyen, Truong and Nguyen Thanh, Apache-2.0); "
    "the first 24 s of roundabout (Michigan Traffic Lab, BSD-3). "
    "Its boxes and identities, and all real windshields, are model-labelled."
)


def _work(job: Job, settings: ShippedSettings) -> list[Table]:
    def save(role: Role, card: ModelCard, network: nn.Module, figures: dict[str, float]) -> Model:
        return add_model(job.out, role, card, halved(network), _TRAINING_DATA, figures)

    sources = read_sources(job.data)
    bodies = photograph_bodies(settings.vehicles, 6, np.random.default_rng([job.seed, 1]))
    shipped, siblings = coarse.fit_coarse(sources, bodies, settings, job)
    networks = fine.fit_fine(sources, bodies, settings, job)
    networks["embedding"] = shipped.embedding
    cards: dict[Role, ModelCard] = {**fine.CARDS, "embedding": coarse.CARD}
    for role, network in networks.items():
        save(role, cards[role], network, {})

    describer = torch_describer(read_bundle(job.out), job.device)
    ranking, glass = fine_scores.score_fine(sources, describer, siblings, settings.twins // 5, job)
    baseline = Baseline(sources, settings, job)
    pairs, angles = pair_scores.score_pairs(sources, shipped, siblings, baseline, job)
    headlines: dict[Role, dict[str, float]] = {
        "embedding": _figures(ranking, fine_scores.FOUR_WHEELERS, "Top-1"),
        "viewpoint": _figures(glass, fine_scores.PHOTOS, "viewpoint accuracy"),
        "windshield": _figures(glass, fine_scores.PHOTOS, "boxes with IoU 0.5"),
        "fine": _figures(ranking, fine_scores.TWINS, "Top-1", "Top-1, C2F"),
    }
    saved = {role: save(role, cards[role], networks[role], headlines[role]) for role in networks}
    card = ModelCard(
        architecture="siamese_head",
        options={"width": coarse.CARD.options["width"]},
        embedding=saved["embedding"].hash,
        thresholds=shipped.thresholds | {"symmetric": 1},
    )
    save(
        "matcher",
        card,
        shipped.matcher,
        _figures(pairs, pair_scores.FOLDS, "AP, crops", "AP, tracks"),
    )
    return [pairs, angles, ranking, glass]


def _figures(table: Table, row: str, *columns: str) -> dict[str, float]:
    return {f"{column} ({row})": round(table.rows[row][column], 3) for column in columns}


RECIPE = Recipe("shipped", "The bundle that ships with the package.", ShippedSettings(), _work)
