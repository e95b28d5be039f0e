"""Finds the road's height in a map whose z = 0 lies elsewhere, such as at sea level."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reid_ros.core.boxes import centres
from reid_ros.labels import CLASSES
from reid_ros.plausibility.sizes import Fit, Sample
from reid_ros.plausibility.slips import UNITS_M
from reid_ros.plausibility.verdict import IMPOSSIBLE, MANY_BOXES, ODD, ORDINARY

_FEWEST_BOXES = 3
_SAME_SIZE = 1.2
_MIDDLES_M = np.array([kind.size_m[2] / 2 for kind in CLASSES])
_CORRECTIONS_M = np.arange(-3, 3.01, 0.1)
_SAME_TIME_S, _SAME_PLACE_M = 0.15, 1.5
_LEAST_PAIRS, _PAIRS_PER_BOX, _MOST_BOXES = 1.5, 0.1, 300


def road_height(fits: Sequence[Fit]) -> float | None:
    """How much higher the road is than these cameras on it say, if that is what they all show."""
    fit = Fit.joined(*fits)
    impossible = fit.loose < IMPOSSIBLE
    needed = _FEWEST_BOXES if impossible else MANY_BOXES
    if fit.sized.sum() < needed or fit.outside.mean() > ODD:
        return None
    if any(f.sized.sum() > 1 and f.fair > ODD for f in fits):
        return None
    sized = fit[fit.sized]
    rise_m = float(np.median(sized.stated_m - sized.implied_m))
    mended = raised(fit, rise_m)
    misfits = (raised(f, rise_m).loose < IMPOSSIBLE for f in fits if len(f) > 3 * _FEWEST_BOXES)
    if (mended.loose <= 1 / 2 if impossible else mended.fair <= ORDINARY) or any(misfits):
        return None
    # A tilt, or a pose in another unit, gives a wrong height too, and a wrong place as well.
    stated_m = float(np.median(sized.stated_m))
    share = (stated_m - rise_m) / (stated_m or np.nan)
    in_unit = any(1 / _SAME_SIZE < share / metres < _SAME_SIZE for metres in UNITS_M.values())
    return None if in_unit or fit.fair_if_tilted > mended.fair - ODD / 2 else rise_m


def triangulated(cameras: Sequence[Sequence[Sample]], rise_m: float) -> float | None:
    """The height near `rise_m` at which the cameras' road users coincide, if they share any.

    Sizes give the height to about a tenth of the cameras', and this to a few decimetres.
    """
    rows = np.concatenate(
        [
            np.column_stack(
                np.broadcast_arrays(
                    *seen.geometry.origin,
                    *seen.geometry.rays(centres(seen.boxes)).T,
                    _MIDDLES_M[seen.labels],
                    seen.time_s,
                    number,
                )
            )
            for number, samples in enumerate(cameras)
            for seen in samples
        ]
    )
    x, y, z, east, north, up, middle_m, time_s, camera = rows[rows[:, 7].argsort()[-_MOST_BOXES:]].T
    reach = (z - middle_m - rise_m - _CORRECTIONS_M[:, None]) / np.where(up < 0, -up, np.nan)
    places = x + 1j * y + (east + 1j * north) * reach
    a, b = np.nonzero((abs(time_s[:, None] - time_s) < _SAME_TIME_S) & (camera[:, None] < camera))
    pairs = np.nansum(
        np.exp(-((abs(places[:, a] - places[:, b]) / _SAME_PLACE_M) ** 2) / 2), axis=1
    )
    shared = pairs.max() >= _LEAST_PAIRS + _PAIRS_PER_BOX * len(x)
    return rise_m + float(_CORRECTIONS_M[pairs.argmax()]) if shared else None


def raised(fit: Fit, rise_m: float) -> Fit:
    return replace(fit, stated_m=fit.stated_m - rise_m)
