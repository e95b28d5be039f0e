"""Finds the pictures in a gallery that most likely show a query's vehicle."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.special import expit

from reid_ros.core.arrays import Floats32, Pixels
from reid_ros.errors import InputError
from reid_ros.matching import c2f
from reid_ros.matching.describer import Describer
from reid_ros.matching.descriptions import describe_all
from reid_ros.matching.matcher import Matcher
from reid_ros.matching.picture_files import picture_paths, read_picture
from reid_ros.matching.ranking import nearest, windshield_distances
from reid_ros.models.bundle import Bundle
from reid_ros.models.runtime import Device

_BATCH = 32
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Match:
    picture: Path
    probability: float


Matches = dict[Path, list[Match]]
"""For each query, best first."""


def pictures_at(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such picture or folder.")
    if not path.is_dir():
        read_picture(path)
        return [path]
    if not (paths := picture_paths(path)):
        raise InputError(f"{path} holds no pictures.")
    return paths


def search(
    queries: list[Path], gallery: list[Path], top: int, models: Bundle, device: Device
) -> Matches:
    """The nearest by coarse distance, ordered by the matcher's score after C2F has moved it."""
    describer, matcher = Describer(models, device), Matcher(models, device)
    queries, asked = _coarse(describer, queries)
    gallery, known = _coarse(describer, gallery)
    ranking = nearest(asked, known, max(top, c2f.NEAREST), device=device)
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
        query: [
            Match(gallery[candidates[place]], float(expit(scores[place])))
            for place in np.argsort(-scores, kind="stable")[:top]
        ]
        for query, candidates, scores in zip(queries, ranking.indices, logits, strict=True)
    }


def _batches(paths: list[Path]) -> Iterator[list[Pixels]]:
    for start in range(0, len(paths), _BATCH):
        yield [read_picture(path) for path in paths[start : start + _BATCH]]


def _coarse(describer: Describer, paths: list[Path]) -> tuple[list[Path], Floats32]:
    """The readable pictures and their descriptors. One bad file shouldn't end a long search."""
    readable, descriptors = [], []
    for start in range(0, len(paths), _BATCH):
        pictures = {}
        for path in paths[start : start + _BATCH]:
            try:
                pictures[path] = read_picture(path)
            except InputError as error:
                _log.warning("Left out: %s", error)
        if pictures:
            readable += list(pictures)
            descriptors.append(describer.coarse(list(pictures.values())))
    if not readable:
        raise InputError(f"none of the pictures in {paths[0].parent} is readable.")
    return readable, np.vstack(descriptors)
