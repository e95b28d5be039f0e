"""The launch arguments, the nodes' own parameters and the topics. The docs come from here."""

import json
from dataclasses import dataclass
from typing import Any

from reid_ros.cameras.topics import BOXES, COMPRESSED_IMAGE, REPORTS, VEHICLES
from reid_ros.ros.config_files import config_file

# In a file of their own, since the launch file can't import this package.
ARGUMENTS: dict[str, list[str]] = json.loads(config_file("launch_arguments.json").read_bytes())
"""Each launch argument's default and meaning."""

SYNCHRONIZERS = ("deadline", "complete_sets")

MEANINGS = {name: meaning for name, (_, meaning) in ARGUMENTS.items()} | {
    "topics": "The camera topics to use, as globs joined by commas.",
    "frame": "The map's frame, in which calibrated reports must be. If empty, `map`, or until a "
    "report is in that, the first one's.",
    "heartbeat": "Whether lists go on between reports. False for a bag at `rate:=auto`.",
}
"""Of the nodes' own parameters."""

OPTIONS: dict[str, dict[str, Any]] = {
    "perception": {
        "cameras": "",
        "models": "",
        "topics": "*",
        "detect": True,
        "share_streams": False,
        "autostart": True,
    },
    "fusion": {
        "models": "",
        "frame": "",
        "sync": "deadline",
        "slop_s": 0.15,
        "heartbeat": True,
        "autostart": True,
    },
}
"""The lifecycle nodes' own parameters, with their defaults. They take the settings as well."""


@dataclass(frozen=True)
class Topic:
    name: str
    """In the nodes' namespace, unless it starts with a slash."""
    kind: str
    node: str
    meaning: str

    def of(self, camera: str) -> str:
        return self.name.replace("<camera>", camera)


LIST = Topic("vehicles", VEHICLES, "fusion", "The merged list, once for each moment.")
REPORT = Topic(
    "<camera>/detections",
    REPORTS,
    "perception",
    "One image's boxes, descriptors and geometry, with no pixels. Fusion subscribes best-effort.",
)
DIAGNOSTICS = Topic(
    "/diagnostics",
    "diagnostic_msgs/msg/DiagnosticArray",
    "perception, fusion",
    "The state of each node and camera, once a second.",
)
NO_IMAGE = Topic(
    "_no_image",
    "std_msgs/msg/Empty",
    "perception",
    "Tells a bag's player that a message gave no image, so that it waits for no report.",
)
"""Hidden, and only there with use_sim_time."""
TOPICS = (
    LIST,
    REPORT,
    DIAGNOSTICS,
    Topic("markers", "visualization_msgs/msg/MarkerArray", "viewer", "The list, drawn in 3D."),
    Topic("annotated/compressed", COMPRESSED_IMAGE, "viewer", "All cameras' pictures in one."),
    Topic("<camera>/annotated/compressed", COMPRESSED_IMAGE, "viewer", "A picture with its ids."),
    Topic(
        "detections_3d",
        "vision_msgs/msg/Detection3DArray",
        "viewer",
        "The list, where vision_msgs is installed.",
    ),
    Topic("<camera>/detections_2d", BOXES, "viewer", "A camera's boxes with their ids, likewise."),
)
