"""How well the tracker did on refereed scenes."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import linear_sum_assignment

from reid_ros.core.arrays import Floats
from training.association.examples import Referee

_BINS = 0.6, 0.7, 0.8, 0.9, 0.97, 0.99


def figures_of(referees: Iterable[Referee]) -> dict[str, float]:
    """The first two are means over the scenes. A box that is not listed counts as missed."""
    identity, merges = [], []
    for referee in referees:
        merges += referee.merges
        identities, ids = np.reshape(referee.published, (-1, 2)).T
        if (hits := (identities >= 0) & (ids > 0)).any():
            rows, columns = (
                np.unique(each[hits], return_inverse=True)[1] for each in (identities, ids)
            )
            table = np.zeros((rows.max() + 1, columns.max() + 1))
            np.add.at(table, (rows, columns), 1)
            matched = table[linear_sum_assignment(-table)].sum()
            identity.append(
                (
                    2 * matched / ((identities >= 0).sum() + (ids > 0).sum()),
                    table.shape[1] / len(table),
                )
            )
    idf1, ids_per_vehicle = np.mean(identity or [(0, 0)], axis=0).tolist()
    probabilities, right = np.reshape(merges or [(1.0, True)], (-1, 2)).T
    return {
        "idf1": idf1,
        "ids per vehicle": ids_per_vehicle,
        "right merges": float(right.mean()),
        "calibration error": calibration_error(probabilities, right),
    }


def calibration_error(probabilities: Floats, right: Floats) -> float:
    """The expected one: the mean gap between a bin's probability and its share that is right."""
    gaps = np.bincount(np.digitize(probabilities, _BINS), probabilities - right)
    return float(np.abs(gaps).sum() / len(right))
