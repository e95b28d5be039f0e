"""The three models behind C2F: viewpoint, windshield and the fine embedding."""

from dataclasses import replace

import numpy as np
from torch import nn

from reid_ros.core.boxes import from_corners
from reid_ros.models.bundle import ModelCard, Role
from reid_ros.models.networks import mobile_descriptor, mobile_viewpoint, mobile_windshield
from reid_ros.models.preprocessing import Preprocessing
from training.features import describe
from training.job import Job
from training.shipped.contrast import fit_descriptor
from training.shipped.glass import fit_glass
from training.shipped.settings import ShippedSettings
from training.shipped.sources import Fold, Sources
from training.shipped.studio import photograph_twins
from training.shipped.supply import Supply
from training.shipped.views import Views, shrunk

_CROP, _GLASS = Preprocessing(width=64, height=64), Preprocessing(width=64, height=32)
UNSEEN = Fold(0, 2)
"""The four-wheelers that none of the three trains on."""
CARDS: dict[Role, ModelCard] = {
    "viewpoint": ModelCard(
        architecture="mobile_viewpoint", options={"stages": 5}, preprocessing=_CROP
    ),
    "windshield": ModelCard(
        architecture="mobile_windshield",
        options={"stages": 5, "size": _CROP.width},
        preprocessing=_CROP,
        thresholds={"min_score": 0.7},
    ),
    "fine": ModelCard(
        architecture="mobile_descriptor",
        options={"stages": 3, "width": 64},
        preprocessing=_GLASS,
        thresholds={"coarse_weight": 0.85, "min_width_px": 32},
    ),
}


def fit_fine(
    sources: Sources, bodies: Views, settings: ShippedSettings, job: Job
) -> dict[Role, nn.Module]:
    viewpoint = mobile_viewpoint.Network(
        **CARDS["viewpoint"].options, pretrained=settings.pretrained
    )
    windshield = mobile_windshield.Network(**CARDS["windshield"].options)
    twins = photograph_twins(settings.twins, 3, np.random.default_rng([job.seed, 3]))
    known = shrunk(UNSEEN.kept(sources.four_wheelers))
    moving = sources.early.where(np.isfinite(sources.early.bearings))
    supplies = [
        Supply(bodies, 48, 1, colour=0.7, blur=0.6),
        Supply(twins, 10, 1, colour=0.6, blur=0.4),
        Supply(shrunk(moving), 6, 1, colour=0.5, blur=0.2),
        # Each of these shows one side only. More of them would teach "real means that side".
        Supply(known, 1, 1, colour=1, blur=1.2, jitter=0.1),
        Supply(sources.types, 1, 1, colour=1, blur=1.2, jitter=0.1),
    ]
    fit_glass(viewpoint, windshield, _CROP, supplies, settings.glass, job)

    def proposed(views: Views) -> Views:
        """The likelier half of the windshields that the regressor finds."""
        found = describe(windshield, CARDS["windshield"], views.records(), job.device)
        boxes = from_corners(found[:, :4].astype(float) * np.tile(views.boxes[:, 2:], 2))
        return replace(views, boxes=boxes).where(found[:, 4] >= np.median(found[:, 4]))

    # Without real glass to tell apart, all of it would look alike, and C2F would merge vehicles.
    supplies = [
        Supply(replace(twins, boxes=twins.windshields), 18, 3, colour=0.6, blur=0.7, jitter=0.07),
        Supply(proposed(sources.types), 14, 2, colour=0.6, blur=0.5, jitter=0.12),
        Supply(proposed(known), 6, 2, colour=0.6, blur=0.5, jitter=0.12),
    ]
    fine = mobile_descriptor.Network(**CARDS["fine"].options, pretrained=settings.pretrained)
    fit_descriptor(fine, _GLASS, supplies, settings.fine, job, "fine")
    return {"viewpoint": viewpoint, "windshield": windshield, "fine": fine}
