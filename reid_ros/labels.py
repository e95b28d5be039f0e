"""The classes of road users, and the names behind the integer codes in reports and messages."""

import re
from typing import NamedTuple


class RoadUserClass(NamedTuple):
    name: str
    aliases: tuple[str, ...]
    """What other detectors and data sets call it."""
    size_m: tuple[float, float, float]
    """The usual length, width and height."""
    size_sigma_m: tuple[float, float, float]
    """How much each of the three varies by itself."""
    scale_sigma_m: tuple[float, float, float]
    """How much they vary together."""
    roof: tuple[float, float]
    """Its top's share of the length and of the width."""
    speed_mps: float
    """The root mean square along any one axis, at a site that is not known."""
    top_speed_mps: float
    agility: float
    """The most variance that its velocity gains in a second, in (m/s)^2."""


# "bike" is no alias, since it means either two-wheeler. A detector's "truck" may be a pickup.
CLASSES = (
    RoadUserClass(
        "car", ("van", "suv", "taxi", "minivan"),
        (4.6, 1.85, 1.55), (0.5, 0.12, 0.2), (0.4, 0.13, 0.17), (0.6, 0.8), 11, 55, 9,
    ),
    RoadUserClass(
        "truck", ("lorry", "pickup"),
        (7.5, 2.2, 2.6), (3.0, 0.15, 0.35), (3.0, 0.25, 0.7), (0.85, 0.9), 10, 45, 7,
    ),
    RoadUserClass(
        "bus", ("coach", "minibus"),
        (11.0, 2.5, 3.1), (2.0, 0.15, 0.45), (1.5, 0.2, 0.35), (0.95, 0.92), 9, 35, 5,
    ),
    RoadUserClass(
        "motorcycle", ("motorbike", "motorcyclist", "moped", "scooter"),
        (2.1, 0.8, 1.55), (0.25, 0.12, 0.2), (0.2, 0.08, 0.15), (0.4, 0.6), 11, 55, 9,
    ),
    RoadUserClass(
        "pedestrian", ("person", "people"),
        (0.55, 0.55, 1.7), (0.1, 0.1, 0.15), (0.07, 0.07, 0.2), (0.7, 0.7), 1.2, 6, 0.6,
    ),
    RoadUserClass(
        "bicycle", ("cyclist", "bicyclist"),
        (1.8, 0.6, 1.7), (0.2, 0.1, 0.18), (0.18, 0.06, 0.17), (0.45, 0.7), 4, 15, 2.5,
    ),
)  # fmt: skip
LABELS = tuple(kind.name for kind in CLASSES)
"""A motorcycle and a bicycle include their riders."""
CAR, TRUCK, BUS, MOTORCYCLE, PEDESTRIAN, BICYCLE = range(len(LABELS))
MOTOR_VEHICLES = (CAR, TRUCK, BUS, MOTORCYCLE)
TWO_WHEELERS = (MOTORCYCLE, BICYCLE)
VIEWPOINTS = ("front", "back", "side")
UNKNOWN_VIEWPOINT = -1

_CODES = {name: code for code, kind in enumerate(CLASSES) for name in (kind.name, *kind.aliases)}
# Of COCO's 80 classes, counted from 0 as YOLO does.
_COCO = {"0": "person", "1": "bicycle", "2": "car", "3": "motorcycle", "5": "bus", "7": "truck"}


def label_of(name: str) -> int | None:
    """The code for a class as another detector or data set names it, if it is a road user."""
    return _CODES.get(re.sub(r"[\s_-]", "", name.lower()))


def coco_name(class_id: str) -> str | None:
    """The road user that has this number in COCO. A tensor's 2.0 is 2."""
    return _COCO.get(class_id.strip().removesuffix(".0"))


def label_of_class(class_id: str) -> int | None:
    """The code for a box from the user's own detector, whose class is a name or COCO's number."""
    if class_id.strip().lower() == "vehicle":
        return CAR
    return label_of(coco_name(class_id) or class_id)
