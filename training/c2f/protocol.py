"""Scores rankings as the data set's protocol says."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from reid_ros.core.arrays import Bools, Floats, Floats32, Ints
from reid_ros.errors import InputError
from reid_ros.matching.ranking import Windshields, nearest, rerank, windshield_distances
from reid_ros.models.runtime import Device
from training.data.records import Subset, by_identity, codes
from training.metrics import cmc, mean_average_precision

DRAWS = 20
RANKS = 50
COARSE = "coarse"


@dataclass(frozen=True)
class Rule:
    k: int
    weight: float


@dataclass(frozen=True)
class Score:
    curve: Floats
    """(RANKS,) the CMC, in %."""
    mean_ap: float | None

    def figures(self) -> dict[str, float]:
        ranks = {"Top-1": float(self.curve[0]), "Top-5": float(self.curve[4])}
        return ranks | ({} if self.mean_ap is None else {"mAP": self.mean_ap})


def score_subset(
    subset: Subset,
    coarse: Floats32,
    windshields: Windshields | None = None,
    rules: Mapping[str, Rule] = {},
    draws: int = DRAWS,
    seed: int = 0,
    device: Device = "cpu",
) -> dict[str, Score]:
    """The COARSE ranking's score, and each rule's. Descriptors are of records, then queries."""
    identities = codes(record.identity for record in subset.records + subset.queries)
    deepest = max((rule.k for rule in rules.values()), default=0)
    curves, mean_aps = defaultdict(list), {}
    for queries, gallery, excluded in _trials(subset, identities, draws, seed):
        count = len(gallery) if subset.queries else max(RANKS, deepest)
        rankings = {COARSE: nearest(coarse[queries], coarse[gallery], count, excluded, device)}
        if windshields is not None:
            fine = windshield_distances(
                rankings[COARSE].indices[:, :deepest],
                windshields.of(queries),
                windshields.of(gallery),
                device,
            )
            for name, rule in rules.items():
                rankings[name] = rerank(rankings[COARSE], fine[:, : rule.k], rule.weight)
        for name, ranking in rankings.items():
            hits = identities[gallery][ranking.indices] == identities[queries, None]
            hits &= np.isfinite(ranking.distances)
            curves[name].append(100 * cmc(hits, RANKS))
            if subset.queries:
                mean_aps[name] = 100 * mean_average_precision(hits)
    return {name: Score(np.mean(each, 0), mean_aps.get(name)) for name, each in curves.items()}


def _trials(
    subset: Subset, identities: Ints, draws: int, seed: int
) -> Iterator[tuple[Ints, Ints, Bools | None]]:
    """Queries, their gallery, and the entries that each query must not be matched with."""
    everything = np.arange(len(identities))
    if not subset.queries:
        # VehicleID's: one picture of each identity is the gallery, and the rest are queries.
        rng, groups = np.random.default_rng(seed), by_identity(subset.records)
        for _ in range(draws):
            gallery = np.array([rng.choice(group) for group in groups])
            yield np.setdiff1d(everything, gallery), gallery, None
        return
    # VeRi-776's: a query's own vehicle doesn't count where its own camera saw it.
    gallery, queries = np.split(everything, [len(subset.records)])
    cameras = codes(record.camera for record in subset.records + subset.queries)
    same = identities[queries, None] == identities[gallery]
    excluded = same & (cameras[queries, None] == cameras[gallery])
    answerable = (same & ~excluded).any(1)
    if not answerable.any():
        raise InputError("the gallery shows no query's vehicle from another camera.")
    yield queries[answerable], gallery, excluded[answerable]
