"""Scores ranking with and without C2F, and the viewpoint and windshield models."""

from collections.abc import Sequence

import numpy as np

from reid_ros.core.arrays import Floats32, Ints
from reid_ros.core.boxes import ious
from reid_ros.matching.c2f import NEAREST
from reid_ros.matching.describer import Describer
from reid_ros.matching.descriptions import describe_all
from reid_ros.matching.ranking import Windshields, nearest, rerank, windshield_distances
from training.features import describe, picture_batches
from training.job import Job
from training.shipped import coarse, fine
from training.shipped.sources import Sources
from training.shipped.studio import photograph_twins
from training.shipped.supply import Supply
from training.shipped.views import Views, viewpoints_at
from training.tables import Table

FOUR_WHEELERS, TWINS = "two_camera_crops, folds by identity", "twins, synthetic"
PHOTOS = "windshields"
_UNSEEN = "two_camera_crops, the half that C2F never saw"


def score_fine(
    sources: Sources, describer: Describer, siblings: Sequence[coarse.Coarse], pairs: int, job: Job
) -> list[Table]:
    rng = np.random.default_rng([job.seed, 4])
    unseen = photograph_twins(pairs, 2, rng)
    twins = Supply(unseen, 0, 0, colour=0.4, blur=0.3, jitter=0.03).filmed(1, rng)
    descriptors, glass = describe_all(describer, picture_batches(twins.records()))
    twin_hits = _hits(twins, descriptors, glass, np.arange(len(twins)))

    views = sources.four_wheelers
    hits = np.zeros((len(views), 2), np.int64)
    _, glass = describe_all(describer, picture_batches(views.records()))
    for each in siblings:
        descriptors = describe(each.embedding, coarse.CARD, views.records(), job.device)
        queries = np.flatnonzero(each.fold.holds(views))
        hits[queries] = _hits(views, descriptors, glass, queries)
    rankings = {FOUR_WHEELERS: {"queries": len(hits), "Top-1": hits[:, 0].mean()}} | {
        name: {"queries": len(each), "Top-1": each[:, 0].mean(), "Top-1, C2F": each[:, 1].mean()}
        for name, each in ((_UNSEEN, hits[fine.UNSEEN.holds(views)]), (TWINS, twin_hits))
    }
    sides = {
        PHOTOS: sources.photos,
        _UNSEEN: fine.UNSEEN.held(views),
        "roundabout, vehicles that came later": sources.late.where(
            np.isfinite(sources.late.bearings)
        ),
        TWINS: unseen,
    }
    note = (
        "Each picture is a query, and the other camera's picture of every vehicle is its gallery."
    )
    return [
        Table(title="Ranking", rows=rankings, note=note),
        Table(
            title="Viewpoint and windshield",
            rows={name: _glass_figures(describer, each) for name, each in sides.items()},
        ),
    ]


def _hits(views: Views, descriptors: Floats32, glass: Windshields, queries: Ints) -> Ints:
    """(Q, 2) whether the first match is right, before and after reranking."""
    own_camera = views.cameras[queries, None] == views.cameras
    ranking = nearest(descriptors[queries], descriptors, NEAREST, own_camera)
    distances = windshield_distances(ranking.indices, glass.of(queries), glass)
    mixed = rerank(ranking, distances, fine.CARDS["fine"].thresholds["coarse_weight"])
    firsts = np.column_stack([ranking.indices[:, 0], mixed.indices[:, 0]])
    return np.asarray(views.identities[firsts] == views.identities[queries, None], np.int64)


def _glass_figures(describer: Describer, views: Views) -> dict[str, float]:
    _, glass = describe_all(describer, picture_batches(views.records()))
    figures = {
        "pictures": len(views),
        "viewpoint accuracy": (glass.viewpoints == viewpoints_at(views.bearings)).mean(),
        "usable windshields": len(glass.rows) / len(views),
    }
    if np.isfinite(views.windshields).all():
        boxes = np.vstack(
            [describer.windshield_boxes(b)[0] for b in picture_batches(views.records())]
        )
        boxes[:, :2] += views.boxes[:, :2].clip(0)
        figures["boxes with IoU 0.5"] = (ious(boxes, views.windshields).diagonal() >= 0.5).mean()
    return figures
