"""Finds the road's height in a map whose z = 0 lies elsewhere, such as at sea level."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reid_ros.plausibility.sizes import Fit
from reid_ros.plausibility.slips import UNITS_M
from reid_ros.plausibility.verdict import IMPOSSIBLE, MANY_BOXES, ODD, ORDINARY

_FEWEST_BOXES = 3


def road_height(fits: Sequence[Fit]) -> float | None:
    """How much higher the road is than these cameras on it say, if that is what they all show."""
    fit = Fit.joined(*fits)
    needed = _FEWEST_BOXES if fit.loose < IMPOSSIBLE else MANY_BOXES
    if fit.sized.sum() < needed or any(f.sized.sum() > 1 and f.fair > ODD for f in fits):
        return None
    sized = fit[fit.sized]
    rises_m, weights = sized.stated_m - sized.implied_m, sized.sigmas_m(sized.implied_m) ** -1
    order = rises_m.argsort()
    rise_m = float(rises_m[order][np.searchsorted(weights[order].cumsum(), weights.sum() / 2)])
    tight = raised(fit, rise_m).tight
    if tight <= ORDINARY or any(raised(f, rise_m).loose < IMPOSSIBLE for f in fits if len(f) > 2):
        return None
    # A tilt, or a pose in another unit, gives a wrong height too, and a wrong place as well.
    rivals = (replace(fit, stated_m=fit.stated_m * metres).tight for metres in UNITS_M.values())
    return rise_m if max(*rivals, fit.tight_if_tilted) < tight - ODD / 2 else None


def raised(fit: Fit, rise_m: float) -> Fit:
    return replace(fit, stated_m=fit.stated_m - rise_m)
