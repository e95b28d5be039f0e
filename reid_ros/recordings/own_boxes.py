"""One image's boxes from the user's own detector."""

from collections.abc import Callable, Sequence

import numpy as np

from reid_ros.core.limits import MAX_BOXES_PER_IMAGE
from reid_ros.core.report import Detections
from reid_ros.errors import InputError
from reid_ros.labels import coco_name, label_of_class
from reid_ros.perception.suppression import with_riders

OwnBox = tuple[float, float, float, float, float, str]
"""The top left corner, the width and the height, the score, and the class's name or number."""


def road_users(boxes: Sequence[OwnBox], origin: str, note: Callable[[str], None]) -> Detections:
    """Raises InputError if they can't be trusted. `origin` names them to the user."""
    if len(boxes) > MAX_BOXES_PER_IMAGE:
        raise InputError(f"{origin} has over {MAX_BOXES_PER_IMAGE} boxes in one image.")
    labelled = ((*box[:5], _label_of(origin, box[5], note)) for box in boxes)
    table = np.array([row for row in labelled if row[5] is not None], float).reshape(-1, 6)
    if not ((table[:, 4] >= 0) & (table[:, 4] <= 1)).all():
        raise InputError(f"{origin} has a score that is not between 0 and 1.")
    table = table[np.isfinite(table).all(axis=1) & (table[:, 2:4] > 0).all(axis=1)]
    return with_riders(Detections(table[:, :4], table[:, 4], table[:, 5].astype(np.int64)))


def _label_of(origin: str, class_id: str, note: Callable[[str], None]) -> int | None:
    """Says what it makes of each class, since a wrong numbering would go unseen."""
    if (label := label_of_class(class_id)) is None:
        note(f"{origin}: dropping boxes of the class {class_id!r}, which is no road user.")
    elif name := coco_name(class_id):
        note(
            f"{origin}: taking the class {class_id!r} for a {name}, as in COCO's 80 classes from "
            "0. If your detector counts otherwise, give the classes' names."
        )
    return label
