"""How likely an offset on the ground is."""

import numpy as np

from reid_ros.arrays import Floats
from reid_ros.fusion.matrices import chi_squared, determinants

# Another vehicle could be anywhere: one in this many square metres.
_AREA_PER_VEHICLE_M2 = 150.0
_TAIL_DEGREES = 6.0


def log_density(offsets: Floats, spreads: Floats) -> Floats:
    """Student's t, whose tails allow for the boxes of half-hidden vehicles."""
    tails = (_TAIL_DEGREES / 2 + 1) * np.log1p(chi_squared(offsets, spreads) / _TAIL_DEGREES)
    return -np.log(2 * np.pi * np.sqrt(determinants(spreads))) - tails


def place_ratios(offsets: Floats, spreads: Floats) -> Floats:
    """The log-likelihood ratio that two places this far apart are one vehicle's."""
    ratios: Floats = np.log(_AREA_PER_VEHICLE_M2) + log_density(offsets, spreads)
    return ratios
