"""The three models behind C2F: viewpoint, windshield and the fine embedding."""

from dataclasses import replace

import numpy as np
from torch import nn

from reid_ros.boxes import from_corners
from reid_ros.models.bundle import ModelCard, Role
from reid_ros.models.networks import mobile_descriptor, mobile_viewpoint, mobile_windshield
from reid_ros.models.preprocessing import Preprocessing
from training.features import describe
from training.job import Job
from training.shipped.contrast import fit_descriptor
from training.shipped.glass import fit_glass
from training.shipped.settings import ShippedSettings
from training.shipped.sources import Sources
from training.shipped.studio import photograph_twins
from training.shipped.supply import Supply
from training.shipped.views import Views, shrunk

_CROP, _GLASS = Preprocessing(width=64, height=64), Preprocessing(width=64, height=32)
CARDS: dict[Role, ModelCard] = {
    "viewpoint": ModelCard(
        architecture="mobile_viewpoint", options={"stages": 4}, preprocessing=_CROP
    ),
    "windshield": ModelCard(
        architecture="mobile_windshield",
        options={"stages": 4, "size": _CROP.width},
        preprocessing=_CROP,
        thresholds={"min_score": 0.7},
    ),
    "fine": ModelCard(
        architecture="mobile_descriptor",
        options={"stages": 3, "width": 64},
        preprocessing=_GLASS,
        thresholds={"coarse_weight": 0.75, "min_width_px": 32},
    ),
}


def fit_fine(
    sources: Sources, bodies: Views, settings: ShippedSettings, job: Job
) -> dict[Role, nn.Module]:
    """None of them sees the four-wheelers, so all of those can score them."""
    viewpoint = mobile_viewpoint.Network(
        **CARDS["viewpoint"].options, pretrained=settings.pretrained
    )
    windshield = mobile_windshield.Network(**CARDS["windshield"].options)
    twins = photograph_twins(settings.twins, 3, np.random.default_rng([job.seed, 3]))
    moving = sources.early.where(np.isfinite(sources.early.bearings))
    supplies = [
        Supply(bodies, 40, 1, colour=0.8, blur=0.7),
        Supply(twins, 12, 1, colour=0.6, blur=0.4),
        Supply(shrunk(moving), 7, 1, colour=0.5, blur=0.2),
        Supply(sources.types, 3, 1, colour=0.8, blur=0.6),
        Supply(shrunk(sources.motorcycles), 2, 1, colour=0.8, blur=0.6),
    ]
    fit_glass(viewpoint, windshield, _CROP, supplies, settings.glass, job)

    # Without real glass to tell apart, all of it would look alike, and C2F would merge vehicles.
    types = sources.types
    found = describe(windshield, CARDS["windshield"], types.records(), job.device)
    sizes = np.tile(types.boxes[:, 2:], 2)
    proposed = replace(types, boxes=from_corners(found[:, :4] * sizes))
    supplies = [
        Supply(replace(twins, boxes=twins.windshields), 24, 3, colour=0.6, blur=0.7, jitter=0.07),
        Supply(proposed.where(found[:, 4] >= np.median(found[:, 4])), 12, 2, 0.6, 0.5, 0.09),
    ]
    fine = mobile_descriptor.Network(**CARDS["fine"].options, pretrained=settings.pretrained)
    fit_descriptor(fine, _GLASS, supplies, settings.fine, job, "fine")
    return {"viewpoint": viewpoint, "windshield": windshield, "fine": fine}
