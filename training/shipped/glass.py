"""Fits the viewpoint classifier and the windshield regressor, on one trunk."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from reid_ros.core.arrays import Floats
from reid_ros.core.boxes import corners
from reid_ros.labels import VIEWPOINTS
from reid_ros.models.networks import mobile_viewpoint, mobile_windshield
from reid_ros.models.preprocessing import Preprocessing
from reid_ros.models.weights import Normalize
from training.job import Job
from training.loop import Batch
from training.shipped.schedule import Schedule, fit_on_draws
from training.shipped.supply import Supply
from training.shipped.views import viewpoints_at

_BOX_WEIGHT = 12.0
_UNKNOWN = -1.0


def fit_glass(
    viewpoint: mobile_viewpoint.Network,
    windshield: mobile_windshield.Network,
    size: Preprocessing,
    supplies: Sequence[Supply],
    schedule: Schedule,
    job: Job,
) -> None:
    """Every view needs a bearing. Only sources with windshields' boxes teach the regressor."""
    windshield.trunk = viewpoint.trunk
    normalize = Normalize(size).to(job.device)
    boxed = [np.isfinite(supply.views.windshields).any() for supply in supplies]

    def draw(rng: np.random.Generator) -> Batch:
        pictures, bearings, edges, shown = [], [], [], []
        for supply, has_boxes in zip(supplies, boxed, strict=True):
            for row in rng.integers(len(supply.views), size=supply.vehicles * supply.views_each):
                flip, glass = rng.random() < 0.5, supply.views.windshields[row]
                shape = size.width, size.height
                picture, box = supply.picture(row, shape, flip, supply.flaws(rng), rng)
                pictures.append(picture)
                bearings.append(supply.views.bearings[row])
                edges.append(_edges_within(np.nan_to_num(glass), box, flip))
                shown.append(float(np.isfinite(glass[0])) if has_boxes else _UNKNOWN)
        sides = viewpoints_at(np.array(bearings))
        return np.array(pictures), sides, np.array(edges, np.float32), np.array(shown, np.float32)

    def loss(pictures: Tensor, sides: Tensor, edges: Tensor, shown: Tensor) -> Tensor:
        features = viewpoint.trunk(normalize(pictures))
        found = windshield.head(features)
        known = (shown != _UNKNOWN) | (sides == VIEWPOINTS.index("side"))
        missed = (torch.sigmoid(found[:, :4]) - edges).abs().mean(1)
        return (
            nn.functional.cross_entropy(viewpoint.head(features), sides, label_smoothing=0.05)
            + nn.functional.binary_cross_entropy_with_logits(found[known, 4], shown[known].relu())
            + _BOX_WEIGHT * (missed * shown.relu()).sum() / shown.relu().sum().clamp(min=1)
        )

    fit_on_draws(nn.ModuleList([viewpoint, windshield]), draw, loss, schedule, job, "glass")


def _edges_within(inner: Floats, outer: Floats, flip: bool) -> Floats:
    left, top, right, bottom = (corners(inner[None])[0] - np.tile(outer[:2], 2)) / np.tile(
        outer[2:], 2
    )
    edges = (1 - right, top, 1 - left, bottom) if flip else (left, top, right, bottom)
    return np.array(edges).clip(0, 1)
