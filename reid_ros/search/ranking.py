"""Finds the crops in a gallery that most likely show a query's vehicle."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit

from reid_ros.core.arrays import Floats32, Ints, Pixels
from reid_ros.matching import c2f
from reid_ros.matching.describer import Describer
from reid_ros.matching.descriptions import describe_all
from reid_ros.matching.matcher import Matcher
from reid_ros.matching.ranking import nearest, windshield_distances
from reid_ros.models.bundle import Bundle
from reid_ros.models.runtime import Device
from reid_ros.search.crops import Crop, Match, Matches

_BATCH = 32


def rank(
    queries: Sequence[Crop], gallery: Sequence[Crop], top: int, models: Bundle, device: Device
) -> Matches:
    """The nearest by coarse distance, ordered by the matcher's score after C2F has moved it."""
    describer, matcher = Describer(models, device), Matcher(models, device)
    asked, known = (
        np.vstack([describer.coarse(batch) for batch in _batches(crops)])
        for crops in (queries, gallery)
    )
    # So many crops hold `top` different owners.
    depth = sum(count for _, count in Counter(crop.owner for crop in gallery).most_common(top))
    ranking = nearest(asked, known, max(depth, c2f.NEAREST), device=device)
    logits = np.array(
        [
            matcher.all_logits(query[None], known[candidates])[0]
            for query, candidates in zip(asked, ranking.indices, strict=True)
        ]
    )
    if models["matcher"].card.thresholds.get("logit_per_distance") and "fine" in models:
        coarse = ranking.distances[:, : c2f.NEAREST]
        # Windshields cost the most, so only the candidates' are described.
        used, renumbered = np.unique(ranking.indices[:, : c2f.NEAREST], return_inverse=True)
        _, ours = describe_all(describer, _batches(queries), asked)
        _, theirs = describe_all(describer, _batches([gallery[i] for i in used]), known[used])
        fine = windshield_distances(renumbered.reshape(coarse.shape), ours, theirs, device)
        logits[:, : c2f.NEAREST] += c2f.logit_shifts(coarse, fine, ~np.isnan(fine), models)
    return {
        query: _best_of_each(gallery, candidates, scores)[:top]
        for query, candidates, scores in zip(queries, ranking.indices, logits, strict=True)
    }


def _best_of_each(gallery: Sequence[Crop], candidates: Ints, logits: Floats32) -> list[Match]:
    best: dict[object, Match] = {}
    for place in np.argsort(-logits, kind="stable"):
        crop = gallery[candidates[place]]
        best.setdefault(crop.owner, Match(crop, float(expit(logits[place]))))
    return list(best.values())


def _batches(crops: Sequence[Crop]) -> Iterator[list[Pixels]]:
    for start in range(0, len(crops), _BATCH):
        yield [crop.pixels() for crop in crops[start : start + _BATCH]]
