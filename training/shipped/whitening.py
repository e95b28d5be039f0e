"""Finds the directions in which vehicles differ much, and views of one vehicle differ little.

It has a closed form. With so few real vehicles, that generalizes where tuning a network overfits.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from reid_ros.core.arrays import Floats, Floats32, Ints

_SHRINKAGE = 0.5


@dataclass(frozen=True)
class Sample:
    """One source's features."""

    features: Floats32
    identities: Ints
    nuisance: float
    """The weight of its variation within a vehicle, which is suppressed."""
    signal: float
    """The weight of all its variation, which is kept."""


def whitening(samples: Sequence[Sample], widths: list[int], width: int) -> tuple[Floats, Floats]:
    """The (width, D) weight and (width,) bias. `widths` parts D into blocks that weigh the same."""
    blocks = np.split(samples[0].features.var(0, dtype=float), np.cumsum(widths)[:-1])
    scales = np.repeat([(block.sum() + 1e-12) ** -0.5 for block in blocks], widths)
    means = np.array([sample.features.mean(0) * scales for sample in samples])
    centre = np.average(means, axis=0, weights=[sample.signal for sample in samples])
    within, total = np.zeros((2, len(scales), len(scales)))
    for sample in samples:
        features = sample.features * scales
        _, owners, counts = np.unique(sample.identities, return_inverse=True, return_counts=True)
        sums = np.zeros((len(counts), len(scales)))
        np.add.at(sums, owners, features)
        within += sample.nuisance * np.cov((features - (sums / counts[:, None])[owners]).T)
        total += sample.signal * np.cov(features.T)
    within += _SHRINKAGE * within.diagonal().mean() * np.eye(len(within))
    # What only tells one source from another would make all vehicles of a site alike.
    offsets = means[[sample.signal > 0 for sample in samples]] - centre
    within += offsets.T @ offsets
    _, directions = eigh(total, within, subset_by_index=(len(within) - width, len(within) - 1))
    return directions.T * scales, -centre @ directions
