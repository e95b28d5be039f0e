"""Describes more pictures than fit in memory, a batch at a time."""

from collections.abc import Iterable, Sequence

import numpy as np

from reid_ros.core.arrays import Floats32, Pixels
from reid_ros.matching.describer import Describer
from reid_ros.matching.ranking import Windshields


def describe_all(
    describer: Describer, batches: Iterable[Sequence[Pixels]], coarse: Floats32 | None = None
) -> tuple[Floats32, Windshields]:
    """Coarse descriptors and windshields. `coarse` saves the work, if they are known already."""
    wholes, viewpoints, rows, start = [], [], [], 0
    fine: list[Floats32] = []
    for crops in batches:
        stop = start + len(crops)
        wholes.append(describer.coarse(crops) if coarse is None else coarse[start:stop])
        viewpoints.append(describer.viewpoints(crops, wholes[-1]))
        shown, descriptors = describer.fine(crops, viewpoints[-1])
        rows.append(start + shown)
        fine.extend(descriptors)
        start = stop
    windshields = Windshields(
        np.concatenate(viewpoints), np.concatenate(rows), np.array(fine, np.float32)
    )
    return np.vstack(wholes), windshields
