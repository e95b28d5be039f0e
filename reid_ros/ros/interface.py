"""The launch arguments, the nodes' own parameters and the topics. The docs come from here."""

from dataclasses import dataclass
from typing import Any

from reid_ros.cameras.topics import BOXES, COMPRESSED_IMAGE, REPORTS, VEHICLES

ARGUMENTS = {
    "config": ("", "A YAML file of settings."),
    "cameras": ("", "A cameras file, which overrides CameraInfo and tf."),
    "models": ("", "A bundle whose models replace the shipped ones."),
    "bag": ("", "A bag to play through the nodes. They stop when it ends."),
    "rate": ("auto", "The bag's speed. `auto` is real time, slowed so that no frame is dropped."),
    "out": ("", "A folder to write the merged list to, as `reid replay` does."),
    "role": ("all", "The nodes that run here: all, perception or fusion."),
    "topics": ("", "The camera topics to use, as globs joined by commas. All of them if empty."),
    "detect": ("true", "Whether to detect in images. If not, only vision_msgs boxes are used."),
    "sync": ("deadline", "`complete_sets` waits for every camera, with message_filters."),
    "slop_s": ("0.15", "How far apart the stamps of one complete set may be."),
    "namespace": ("reid", "The namespace of the nodes and of their topics."),
    "use_sim_time": ("false", "Whether time comes from /clock. With a bag it always does."),
    "autostart": ("true", "Whether perception and fusion configure and activate themselves."),
    "viewer": ("true", "Whether the node that draws markers and pictures runs beside fusion."),
    "rviz": ("false", "Whether to open RViz on the shipped layout."),
}
"""Each launch argument's default and meaning."""

SYNCHRONIZERS = ("deadline", "complete_sets")

MEANINGS = {name: meaning for name, (_, meaning) in ARGUMENTS.items()} | {
    "topics": "The camera topics to use, as globs joined by commas.",
    "frame": "The map's frame, in which calibrated reports must be.",
    "heartbeat": "Whether lists go on between reports. False for a bag at `rate:=auto`.",
}
"""Of the nodes' own parameters."""

OPTIONS: dict[str, dict[str, Any]] = {
    "perception": {"cameras": "", "models": "", "topics": "*", "detect": True, "autostart": True},
    "fusion": {
        "models": "",
        "frame": "map",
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
