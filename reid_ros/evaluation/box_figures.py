"""Figures on the published boxes: detection, merging across cameras, and identity over time."""

import numpy as np

from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.core.arrays import Bools
from reid_ros.evaluation.box_matching import BoxMatching, match_boxes
from reid_ros.evaluation.tables import BoxRows
from reid_ros.evaluation.tracking_metrics import hota, idf1, mota, share


def box_figures(labels: BoxRows, found: BoxRows, site: CamerasFile) -> dict[str, float]:
    matching = match_boxes(labels, found, site)
    hits = np.column_stack([matching.identities, found.ids])[matching.label_of >= 0]
    labelled, reported = int((~labels.ignored).sum()), len(hits) + len(matching.ghosts)
    return {
        "box_recall": share(len(hits), labelled),
        "box_precision": share(len(hits), reported),
        **merge_figures(matching),
        "idf1": idf1(hits, labelled, reported),
        "ids_per_vehicle": share(len(set(hits[:, 1])), len(set(hits[:, 0]))),
        "hota": hota(matching.images),
        "mota": mota(matching.images),
    }


def merge_figures(matching: BoxMatching) -> dict[str, float]:
    merged, same = verdicts(matching)
    right, merges, pairs = (int(mask.sum()) for mask in (merged & same, merged, same))
    return {
        "merge_precision": share(right, merges),
        "merge_recall": share(right, pairs),
        "merge_f1": share(2 * right, merges + pairs),
        "true_pairs": pairs,
        "labelled_pairs": matching.labelled_pairs,
    }


def verdicts(matching: BoxMatching) -> tuple[Bools, Bools]:
    """For each of its pairs, whether it was merged, and whether it is one vehicle."""
    ids, identities = matching.found.ids[matching.pairs], matching.identities[matching.pairs]
    return ids[:, 0] == ids[:, 1], identities[:, 0] == identities[:, 1]
