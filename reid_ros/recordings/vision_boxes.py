"""Reads a vision_msgs/Detection2DArray by its fields, in every layout since ROS 1."""

from collections.abc import Callable

from reid_ros.cameras.message_fields import Message, stamp_ns
from reid_ros.cameras.site import Site
from reid_ros.cameras.topics import is_rectified
from reid_ros.recordings.boxes_csv import BoxFrame
from reid_ros.recordings.own_boxes import OwnBox, road_users


def box_frame_of(
    camera: str,
    topic: str,
    message: Message,
    arrival_ns: int,
    site: Site,
    note: Callable[[str], None],
) -> BoxFrame:
    """Its road users, each by its likeliest class. Raises InputError if it can't be trusted."""
    boxes = [_own_box(detection) for detection in message.detections if len(detection.results)]
    found = road_users(boxes, topic, note)
    stamp = stamp_ns(message.header.stamp) or arrival_ns
    geometry = site.geometry(camera, stamp, message.header.frame_id, is_rectified(topic))
    return BoxFrame(camera, stamp, geometry, found, arrival_ns - stamp)


def _own_box(detection: Message) -> OwnBox:
    guesses = (getattr(result, "hypothesis", result) for result in detection.results)
    best, box = max(guesses, key=lambda guess: guess.score), detection.bbox
    name = best.class_id if hasattr(best, "class_id") else str(best.id)
    centre, width, height = getattr(box.center, "position", box.center), box.size_x, box.size_y
    return centre.x - width / 2, centre.y - height / 2, width, height, best.score, name
