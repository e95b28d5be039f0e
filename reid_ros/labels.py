"""The names behind the integer codes in reports and messages."""

import re

LABELS = ("car", "truck", "bus", "motorcycle", "pedestrian", "bicycle")
"""A motorcycle and a bicycle include their riders."""
CAR, TRUCK, BUS, MOTORCYCLE, PEDESTRIAN, BICYCLE = range(len(LABELS))
MOTOR_VEHICLES = (CAR, TRUCK, BUS, MOTORCYCLE)
TWO_WHEELERS = (MOTORCYCLE, BICYCLE)
VIEWPOINTS = ("front", "back", "side")
UNKNOWN_VIEWPOINT = -1

# "bike" is not among them, since it means either two-wheeler.
_ALIASES = {
    CAR: ("van", "suv", "taxi", "minivan"),
    TRUCK: ("lorry", "pickup"),
    BUS: ("coach", "minibus"),
    MOTORCYCLE: ("motorbike", "motorcyclist", "moped", "scooter"),
    PEDESTRIAN: ("person", "people"),
    BICYCLE: ("cyclist", "bicyclist"),
}
_CODES = {name: code for code, names in _ALIASES.items() for name in (LABELS[code], *names)}


def label_of(name: str) -> int | None:
    """The code for a class as another detector or data set names it, if it is a road user."""
    return _CODES.get(re.sub(r"[\s_-]", "", name.lower()))
