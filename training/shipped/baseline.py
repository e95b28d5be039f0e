"""Thornton and Dey's LF+NN, fitted to the same real vehicles as the shipped matcher."""

from dataclasses import replace

import numpy as np

from reid_ros.core.arrays import Floats, Floats32
from training.backbones import embedding_card, new_embedding
from training.data.pairs import Pairs, draw_pairs
from training.features import describe
from training.job import Job
from training.novem.pair_network import fit_pair_network, probabilities
from training.novem.paper import NovemSettings
from training.shipped.settings import ShippedSettings
from training.shipped.sources import Fold, Sources
from training.shipped.views import Views


class Baseline:
    def __init__(self, sources: Sources, settings: ShippedSettings, job: Job) -> None:
        self._early, self._settings, self._job = sources.early, settings, job
        size = settings.baseline_px
        self._features = NovemSettings().features.model_copy(update={"width": size, "height": size})
        self._backbone = new_embedding(self._features.backbone, settings.pretrained)
        self._known = np.stack([self._described(self._early, flip) for flip in (False, True)])

    def probabilities(self, fold: Fold, views: Views, pairs: Pairs) -> Floats:
        """By a network that never saw the fold's vehicles."""
        paper, rng = NovemSettings().pairs, np.random.default_rng(self._job.seed)
        records = fold.kept(self._early).records()
        drawn = draw_pairs(records, paper.count, rng, simultaneous_s=paper.simultaneous_s)
        validation, train = np.split(rng.permutation(len(drawn)), [len(drawn) // 10])
        _, network = fit_pair_network(
            replace(self._job, out=self._job.out / "stages" / f"baseline_{fold.name}"),
            self._known[:, ~fold.holds(self._early)],
            drawn[train],
            drawn[validation],
            self._settings.baseline,
        )
        return probabilities(network, self._described(views), pairs, self._job.device)

    def _described(self, views: Views, mirrored: bool = False) -> Floats32:
        card = embedding_card(self._features)
        return describe(self._backbone, card, views.records(), self._job.device, mirrored)
