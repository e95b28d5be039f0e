"""Notices a part of a fixed camera's image in which the traffic drives high over the road."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist

from reid_ros.core.boxes import centres
from reid_ros.labels import CAR
from reid_ros.plausibility.sizes import Fit, Sample

_LOWEST_M, _SIGMAS = 3.0, 3.0
_NEIGHBOURS, _FEWEST_BOXES, _FEWEST_TRACKLETS = 3, 8, 3


def bridge_warning(samples: Sequence[Sample], fit: Fit) -> str | None:
    """`fit` is that of the `samples`.

    A van that is taken for a car looks too near as well, but the cars around it don't.
    """
    rises_m = fit.stated_m - fit.implied_m
    high = fit.sized & (rises_m > np.maximum(_SIGMAS * fit.sigmas_m(fit.implied_m), _LOWEST_M))
    if high.sum() < _FEWEST_BOXES or samples[-1].geometry.carrier:
        return None
    cars = fit.sized & (np.concatenate([sample.labels for sample in samples]) == CAR)
    middles = centres(np.concatenate([sample.boxes for sample in samples]))[cars]
    tracklets = np.concatenate([sample.tracklets for sample in samples])[cars]
    apart = np.where(tracklets[:, None] == tracklets, np.inf, cdist(middles, middles))
    on_it = high[cars] & high[cars][apart.argsort(axis=1)[:, :_NEIGHBOURS]].all(axis=1)
    if on_it.sum() < _FEWEST_BOXES or len(set(tracklets[on_it])) < _FEWEST_TRACKLETS:
        return None
    x, y = np.median(middles[on_it], axis=0)
    return (
        f"The traffic around pixel {x:.0f}, {y:.0f} seems to drive "
        f"{np.median(rises_m[cars][on_it]):.0f} m over the road, as on a bridge. It is listed too "
        "far away, and may be listed twice. Cover that part of the image with an ignore polygon."
    )
