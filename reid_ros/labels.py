"""The names behind the integer codes in reports and messages."""

LABELS = ("car", "truck", "bus", "motorcycle")
VIEWPOINTS = ("front", "back", "side")
UNKNOWN_VIEWPOINT = -1
