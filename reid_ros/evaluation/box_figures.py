"""Figures on the published boxes: detection, merging across cameras, and identity over time."""

from itertools import combinations

import numpy as np

from reid_ros.arrays import Ints
from reid_ros.boxes import areas, assign, intersections, ious
from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.errors import InputError, unknown_name
from reid_ros.evaluation.region import stand_in_region
from reid_ros.evaluation.tables import BoxRows, nearest, rows_by
from reid_ros.evaluation.tracking_metrics import MIN_IOU, Image, hota, idf1, mota, share

_NONE = np.zeros(0, np.int64)
_SAME_MOMENT_PERIODS = 0.55

Matches = dict[int, Ints]
"""For each stamp of one camera, (N, 2) the identity and vehicle id of its correct boxes."""


def box_figures(labels: BoxRows, found: BoxRows, site: CamerasFile) -> dict[str, float]:
    for camera in sorted(set(found.cameras.tolist()) - set(site.cameras)):
        raise InputError(f"detections.csv: {unknown_name('camera', camera, list(site.cameras))}")
    names = np.union1d(labels.cameras, found.cameras).tolist()
    truths = {name: labels[labels.cameras == name] for name in names}
    gaps = np.concatenate([np.diff(np.unique(truth.stamps_ns)) for truth in truths.values()])
    tolerance = _SAME_MOMENT_PERIODS * float(np.median(gaps.astype(float))) if len(gaps) else 0.0

    images: list[Image] = []
    matches, perfect = [], []
    for name, truth in truths.items():
        seen = found[found.cameras == name]
        _check_stamps(name, truth, seen, tolerance)
        matches.append(_match(name, truth, seen, site, images))
        perfect.append(
            {
                stamp: np.tile(truth.ids[rows][~truth.ignored[rows], None], 2)
                for stamp, rows in rows_by(truth.stamps_ns).items()
            }
        )
    hits = np.concatenate([pairs for camera in matches for pairs in camera.values()])
    labelled, reported = int((~labels.ignored).sum()), sum(len(i.vehicle_ids) for i in images)
    right, merged, same = _count_pairs(matches, tolerance)
    return {
        "box_recall": share(len(hits), labelled),
        "box_precision": share(len(hits), reported),
        "merge_precision": share(right, merged),
        "merge_recall": share(right, same),
        "merge_f1": share(2 * right, merged + same),
        "true_pairs": same,
        "labelled_pairs": _count_pairs(perfect, tolerance)[2],
        "idf1": idf1(hits, labelled, reported),
        "hota": hota(images),
        "mota": mota(images),
    }


def _check_stamps(camera: str, truth: BoxRows, seen: BoxRows, tolerance: float) -> None:
    known = np.unique(truth.stamps_ns)
    stamps = np.unique(seen.stamps_ns).tolist()
    exact = [near == stamp for stamp in stamps if (near := nearest(known, stamp, tolerance))]
    if sum(exact) < len(exact) / 2:
        raise InputError(f"detections.csv: {camera}'s stamps are not those of its labelled images.")


def _match(
    camera: str, truth: BoxRows, seen: BoxRows, site: CamerasFile, images: list[Image]
) -> Matches:
    """Also adds the camera's images, without the boxes that are neither right nor wrong."""
    truth_rows, seen_rows = rows_by(truth.stamps_ns), rows_by(seen.stamps_ns)
    inside = stand_in_region(seen.boxes, camera, site) if len(seen) else np.zeros(0, bool)
    matches = {}
    for stamp in sorted(truth_rows.keys() | seen_rows.keys()):
        here, ours = truth[truth_rows.get(stamp, _NONE)], seen_rows.get(stamp, _NONE)
        counted, boxes = here[~here.ignored], seen.boxes[ours]
        fits = ious(counted.boxes, boxes)
        rows, columns = assign(-fits, fits >= MIN_IOU)
        matches[stamp] = np.column_stack([counted.ids[rows], seen.ids[ours[columns]]])
        covered = intersections(here.boxes[here.ignored], boxes) >= areas(boxes) / 2
        judged = inside[ours] & ~covered.any(axis=0)
        judged[columns] = True
        images.append(Image(counted.ids, seen.ids[ours[judged]], fits[:, judged]))
    return matches


def _count_pairs(cameras: list[Matches], tolerance: float) -> tuple[int, int, int]:
    """Of the boxes that two cameras saw at once: the pairs rightly merged, merged, and the same."""
    right = merged = same = 0
    for first, second in combinations(cameras, 2):
        stamps = np.array(list(second), np.int64)
        for stamp, ours in first.items():
            if (other := nearest(stamps, stamp, tolerance)) is not None:
                equal = ours[:, None] == second[other]
                right += int(equal.all(axis=2).sum())
                merged += int(equal[..., 1].sum())
                same += int(equal[..., 0].sum())
    return right, merged, same
