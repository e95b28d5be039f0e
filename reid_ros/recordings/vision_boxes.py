"""Reads a vision_msgs/Detection2DArray by its fields, in every layout since ROS 1."""

from collections.abc import Callable

import numpy as np

from reid_ros.cameras.message_fields import Message, stamp_ns
from reid_ros.cameras.site import Site
from reid_ros.cameras.topics import is_rectified
from reid_ros.core.limits import MAX_BOXES_PER_IMAGE
from reid_ros.core.report import Detections
from reid_ros.errors import InputError
from reid_ros.labels import coco_name, label_of_class
from reid_ros.perception.suppression import with_riders
from reid_ros.recordings.boxes_csv import BoxFrame


def box_frame_of(
    camera: str,
    topic: str,
    message: Message,
    arrival_ns: int,
    site: Site,
    note: Callable[[str], None],
) -> BoxFrame:
    """Its road users, each by its likeliest class. Raises InputError if it can't be trusted."""
    if len(message.detections) > MAX_BOXES_PER_IMAGE:
        raise InputError(f"{topic} has over {MAX_BOXES_PER_IMAGE} boxes in one message.")
    rows = []
    for detection in message.detections:
        guesses = [getattr(result, "hypothesis", result) for result in detection.results]
        if not guesses:
            continue
        best = max(guesses, key=lambda guess: guess.score)
        name = best.class_id if hasattr(best, "class_id") else str(best.id)
        if (label := _label_of(topic, name, note)) is not None:
            box = detection.bbox
            centre = getattr(box.center, "position", box.center)
            rows.append((centre.x, centre.y, box.size_x, box.size_y, best.score, label))
    table = np.array(rows, float).reshape(-1, 6)
    if not ((table[:, 4] >= 0) & (table[:, 4] <= 1)).all():
        raise InputError(f"{topic} has a score that is not between 0 and 1.")
    table = table[np.isfinite(table).all(axis=1) & (table[:, 2:4] > 0).all(axis=1)]
    table[:, :2] -= table[:, 2:4] / 2
    found = with_riders(Detections(table[:, :4], table[:, 4], table[:, 5].astype(np.int64)))
    stamp = stamp_ns(message.header.stamp) or arrival_ns
    geometry = site.geometry(camera, stamp, message.header.frame_id, is_rectified(topic))
    return BoxFrame(camera, stamp, geometry, found, arrival_ns - stamp)


def _label_of(topic: str, class_id: str, note: Callable[[str], None]) -> int | None:
    """Says what it makes of each class, since a wrong numbering would go unseen."""
    if (label := label_of_class(class_id)) is None:
        note(f"{topic}: dropping boxes of the class {class_id!r}, which is no road user.")
    elif name := coco_name(class_id):
        note(
            f"{topic}: taking the class {class_id!r} for a {name}, as in COCO's 80 classes from 0. "
            "If your detector counts otherwise, publish the classes' names."
        )
    return label
