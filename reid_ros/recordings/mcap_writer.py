"""Writes messages to an MCAP bag, without ROS."""

from pathlib import Path

from rosbags.interfaces import (
    Connection,
    Qos,
    QosDurability,
    QosHistory,
    QosLiveliness,
    QosReliability,
    QosTime,
)
from rosbags.rosbag2 import StoragePlugin, Writer

from reid_ros.cameras.message_fields import Message
from reid_ros.errors import InputError
from reid_ros.recordings.bag_types import known_types

_UNSET = QosTime(0, 0)
_LATCHED = Qos(
    QosHistory.KEEP_LAST,
    1,
    QosReliability.RELIABLE,
    QosDurability.TRANSIENT_LOCAL,
    _UNSET,
    _UNSET,
    QosLiveliness.AUTOMATIC,
    _UNSET,
    avoid_ros_namespace_conventions=False,
)


class McapWriter:
    """Takes messages of rosbags' types."""

    def __init__(self, path: Path) -> None:
        if path.exists():
            raise InputError(f"{path} exists already. Remove it, or choose another folder.")
        self._writer = Writer(path, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.open()
        self._connections: dict[str, Connection] = {}

    def write(self, topic: str, received_ns: int, message: Message) -> None:
        kind, store = message.__msgtype__, known_types()
        if topic not in self._connections:
            profiles = [_LATCHED] if topic == "/tf_static" else []
            self._connections[topic] = self._writer.add_connection(
                topic, kind, typestore=store, offered_qos_profiles=profiles
            )
        data = store.serialize_cdr(message, kind)
        self._writer.write(self._connections[topic], max(received_ns, 0), data)

    def close(self) -> None:
        self._writer.close()
