"""Which published box shows which labelled one, and which of them two cameras saw at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.core.arrays import Ints
from reid_ros.core.boxes import areas, assign, intersections, ious
from reid_ros.errors import InputError, unknown_name
from reid_ros.evaluation.region import stand_in_region
from reid_ros.evaluation.tables import BoxRows, nearest, rows_by
from reid_ros.evaluation.tracking_metrics import MIN_IOU, Image

_NONE = np.zeros(0, np.int64)
_SAME_MOMENT_PERIODS = 0.55

Images = dict[int, Ints]
"""For each stamp of one camera, some rows."""


@dataclass(frozen=True)
class BoxMatching:
    labels: BoxRows
    found: BoxRows
    images: list[Image]
    """Without the boxes that are neither right nor wrong."""
    label_of: Ints
    """For each found box, the row of its label. -1 if it has none."""
    ghosts: Ints
    """The rows of the found boxes that are wrong."""
    pairs: Ints
    """(N, 2) rows of correct boxes, seen at once, that share their identity or their id."""
    labelled_pairs: int

    @property
    def identities(self) -> Ints:
        """Of each found box. Only those of correct ones mean anything."""
        return self.labels.ids[self.label_of]


def require_labelled(cameras: Iterable[str], site: CamerasFile) -> None:
    for camera in sorted(set(cameras) - set(site.cameras)):
        error = unknown_name("camera", camera, list(site.cameras))
        raise InputError(f"the labels' cameras.yaml lacks a camera of the run: {error}")


def match_boxes(labels: BoxRows, found: BoxRows, site: CamerasFile) -> BoxMatching:
    require_labelled(found.cameras.tolist(), site)
    names = np.union1d(labels.cameras, found.cameras).tolist()
    truths = [_images_of(labels, name) for name in names]
    gaps = np.concatenate([np.diff(list(truth)) for truth in truths])
    tolerance = _SAME_MOMENT_PERIODS * float(np.median(gaps)) if len(gaps) else 0.0

    images, hits = [], []
    label_of, judged = np.full(len(found), -1), np.zeros(len(found), bool)
    for name, truth in zip(names, truths, strict=True):
        seen, own = _images_of(found, name), found.cameras == name
        _check_stamps(name, truth, seen, tolerance)
        if seen:
            judged[own] = stand_in_region(found.boxes[own], name, site)
        hits.append(correct := Images())
        for stamp in sorted(truth.keys() | seen.keys()):
            here, ours = truth.get(stamp, _NONE), seen.get(stamp, _NONE)
            counted, boxes = here[~labels.ignored[here]], found.boxes[ours]
            fits = ious(labels.boxes[counted], boxes)
            rows, columns = assign(-fits, fits >= MIN_IOU)
            label_of[ours[columns]], correct[stamp] = counted[rows], ours[columns]
            overlaps = intersections(labels.boxes[here[labels.ignored[here]]], boxes)
            judged[ours] &= ~(overlaps >= areas(boxes) / 2).any(axis=0)
            judged[ours[columns]] = True
            kept = judged[ours]
            images.append(Image(labels.ids[counted], found.ids[ours[kept]], fits[:, kept]))
    perfect = [{stamp: r[~labels.ignored[r]] for stamp, r in truth.items()} for truth in truths]
    return BoxMatching(
        labels,
        found,
        images,
        label_of,
        np.flatnonzero(judged & (label_of < 0)),
        _pairs(hits, np.column_stack([labels.ids[label_of], found.ids]), tolerance),
        len(_pairs(perfect, labels.ids[:, None], tolerance)),
    )


def _images_of(table: BoxRows, camera: str) -> Images:
    own = np.flatnonzero(table.cameras == camera)
    return {stamp: own[rows] for stamp, rows in rows_by(table.stamps_ns[own]).items()}


def _check_stamps(camera: str, truth: Images, seen: Images, tolerance: float) -> None:
    known = np.array(list(truth), np.int64)
    exact = [near == stamp for stamp in seen if (near := nearest(known, stamp, tolerance))]
    if sum(exact) < len(exact) / 2:
        raise InputError(f"detections.csv: {camera}'s stamps are not those of its labelled images.")


def _pairs(cameras: list[Images], keys: Ints, tolerance: float) -> Ints:
    """(N, 2) the rows that two cameras have at once, and that share a column of `keys`."""
    pairs = [np.zeros((0, 2), np.int64)]
    for first, second in combinations(cameras, 2):
        stamps = np.array(list(second), np.int64)
        for stamp, ours in first.items():
            if (other := nearest(stamps, stamp, tolerance)) is not None:
                theirs = second[other]
                a, b = np.nonzero((keys[ours, None] == keys[theirs]).any(axis=2))
                pairs.append(np.column_stack([ours[a], theirs[b]]))
    return np.concatenate(pairs)
