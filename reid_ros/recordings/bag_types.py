"""Message types for rosbags: those that a bag defines, and those that we know without it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from rosbags.interfaces.typing import Typesdict
from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from reid_ros.cameras.message_fields import Message
from reid_ros.messages.fields import Builder

# As in Humble and later. Humble's bags carry no definitions, and rosbags ships none of these.
_VISION_MSGS = {
    "Point2D": "float64 x; float64 y",
    "Pose2D": "Point2D position; float64 theta",
    "BoundingBox2D": "Pose2D center; float64 size_x; float64 size_y",
    "ObjectHypothesis": "string class_id; float64 score",
    "ObjectHypothesisWithPose": (
        "ObjectHypothesis hypothesis; geometry_msgs/PoseWithCovariance pose"
    ),
    "Detection2D": (
        "std_msgs/Header header; ObjectHypothesisWithPose[] results; BoundingBox2D bbox; string id"
    ),
    "Detection2DArray": "std_msgs/Header header; Detection2D[] detections",
}
_VIDEO_MSGS = {
    "ffmpeg_image_transport_msgs/msg/FFMPEGPacket": (
        "std_msgs/Header header; int32 width; int32 height; string encoding; uint64 pts; "
        "uint8 flags; bool is_bigendian; uint8[] data"
    ),
    "foxglove_msgs/msg/CompressedVideo": (
        "builtin_interfaces/Time timestamp; string frame_id; uint8[] data; string format"
    ),
}
_IDL_SEPARATOR = "=" * 80 + "\nIDL: "


@dataclass(frozen=True)
class Topic:
    name: str
    kind: str
    definition: str
    """As the bag has it. Empty if it has none."""
    ros1: bool

    @staticmethod
    def of(name: str, kind: str, definition: str, ros1: bool) -> "Topic":
        """With the names that ROS 2 would give it."""
        package, *_, leaf = kind.split("/") if "/" in kind else ("", kind)
        if (package, leaf) == ("tf", "tfMessage"):
            package, leaf = "tf2_msgs", "TFMessage"
        return Topic("/" + name.lstrip("/"), f"{package}/msg/{leaf}", definition, ros1)

    def decoded(self, raw: bytes) -> Message:
        """Raises SerdeError or TypesysError."""
        return _decoder(self.kind, self.definition, self.ros1)(raw)


@cache
def known_types() -> Typestore:
    """Jazzy's, vision_msgs', those of video, and ours."""
    store, package = get_typestore(Stores.ROS2_JAZZY), Path(__file__).parents[1]
    texts = {f"vision_msgs/msg/{name}": t.replace("; ", "\n") for name, t in _VISION_MSGS.items()}
    texts |= {kind: text.replace("; ", "\n") for kind, text in _VIDEO_MSGS.items()}
    # Beside the package in a checkout, and in the prefix that pip or colcon has installed it to.
    for folder in (package / "../../../../share/reid_ros/msg", package / "../msg"):
        texts |= {f"reid_ros/msg/{file.stem}": file.read_text() for file in folder.glob("*.msg")}
    types: Typesdict = {}
    for kind, text in texts.items():
        types |= get_types_from_msg(text, kind)
    store.register(types)
    return store


def _new(kind: str, **fields: Message) -> Message:
    return known_types().types[kind.replace("/", "/msg/")](**fields)


ROSBAGS = Builder(_new, np.asarray)


@cache
def _decoder(kind: str, definition: str, ros1: bool) -> Callable[[bytes], Message]:
    """Each type has a store of its own, since two machines may define it differently."""
    if not definition:
        return partial(known_types().deserialize_cdr, typename=kind)
    store = get_typestore(Stores.EMPTY)
    types: Typesdict = {}
    if definition.startswith(_IDL_SEPARATOR):
        for part in definition.split(_IDL_SEPARATOR)[1:]:
            types |= get_types_from_idl(part.partition("\n")[2])
    else:
        types = get_types_from_msg(definition, kind)
    store.register(types)
    return partial(store.deserialize_ros1 if ros1 else store.deserialize_cdr, typename=kind)
