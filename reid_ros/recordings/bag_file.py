"""One file of a bag: MCAP, sqlite3 or ROS 1, compressed or not, whole or cut short."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import zstandard
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection

from reid_ros.cameras.topics import COMPRESSED_IMAGE, REPORTS
from reid_ros.errors import InputError
from reid_ros.recordings.bag_types import Topic
from reid_ros.recordings.salvage import Record, salvaged

SUFFIXES = (".mcap", ".db3", ".bag", ".mcap.zstd", ".db3.zstd", ".bag.active")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# Their first message tells what the topic's name doesn't.
_SAMPLED = (COMPRESSED_IMAGE, REPORTS)


class BagFile:
    """It is open only while it is read, since a long recording is split into thousands.

    A damaged file makes the libraries raise errors of every kind, so all of them are caught.
    """

    def __init__(self, path: Path, warn: Callable[[str], None]) -> None:
        self.path = path
        self.counts: Counter[Topic] = Counter()
        self.samples: dict[Topic, bytes] = {}
        self.start_ns, self.end_ns = 2**63, 0
        self.damage = ""
        self._warn = warn
        with self._unpacked() as plain:
            self._indexed = self._read_index(plain)
            if not self._indexed:
                self._scan(plain)

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        with self._unpacked() as plain:
            try:
                records = _indexed_records(plain, topics) if self._indexed else salvaged(plain)
                for topic, arrival_ns, raw in records:
                    if topic.name in topics:
                        yield topic, arrival_ns, _plain(topic, raw)
            except Exception as error:
                if not self.damage:
                    self._warn(f"{self.path} is damaged, so the rest of it is skipped: {error}")

    def _read_index(self, plain: Path) -> bool:
        if plain.with_name(f"{plain.name}-wal").exists():
            return False
        try:
            with _reader(plain) as reader:
                self.start_ns, self.end_ns = reader.start_time, reader.end_time
                for connection in filter(lambda c: c.msgcount, reader.connections):
                    topic = _topic_of(connection)
                    self.counts[topic] += connection.msgcount
                    if topic.kind in _SAMPLED:
                        self.samples[topic] = _plain(topic, next(reader.messages([connection]))[2])
        except Exception:
            self.counts.clear()
            return False
        return True

    def _scan(self, plain: Path) -> None:
        self.start_ns, self.end_ns = 2**63, 0
        try:
            for topic, arrival_ns, raw in salvaged(plain):
                if topic.kind in _SAMPLED and not self.counts[topic]:
                    self.samples[topic] = _plain(topic, raw)
                self.counts[topic] += 1
                self.start_ns = min(self.start_ns, arrival_ns)
                self.end_ns = max(self.end_ns, arrival_ns)
        except Exception as error:
            self.damage = str(error).partition("\n")[0] or "it ends too early"

    @contextmanager
    def _unpacked(self) -> Iterator[Path]:
        """Neither storage can be read without seeking, so a compressed file goes to disk first."""
        if self.path.suffix != ".zstd":
            yield self.path
            return
        with TemporaryDirectory(prefix="reid-") as folder:
            plain = Path(folder, self.path.stem)
            try:
                with self.path.open("rb") as packed, plain.open("wb") as file:
                    zstandard.ZstdDecompressor().copy_stream(packed, file)
            except (OSError, zstandard.ZstdError) as error:
                raise InputError(f"{self.path} can't be unpacked into {folder}: {error}") from None
            yield plain


def _reader(path: Path) -> rosbag1.Reader | rosbag2.Reader:
    return rosbag2.Reader(path) if path.suffix in (".mcap", ".db3") else rosbag1.Reader(path)


def _indexed_records(path: Path, names: Collection[str]) -> Iterator[Record]:
    with _reader(path) as reader:
        topics = {connection.id: _topic_of(connection) for connection in reader.connections}
        wanted = [c for c in reader.connections if topics[c.id].name in names]
        for connection, arrival_ns, raw in reader.messages(wanted):
            yield topics[connection.id], arrival_ns, raw


def _topic_of(connection: Connection) -> Topic:
    ros1 = isinstance(connection.owner, rosbag1.Reader)
    return Topic.of(connection.topic, connection.msgtype, connection.msgdef.data, ros1)


def _plain(topic: Topic, raw: bytes) -> bytes:
    """rosbag2 can compress each message. ROS 2's own encoding never starts like that."""
    if topic.ros1 or raw[:4] != _ZSTD_MAGIC:
        return raw
    return zstandard.ZstdDecompressor().decompressobj().decompress(raw)
