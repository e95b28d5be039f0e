"""One file of a bag: MCAP, sqlite3 or ROS 1, compressed or not, whole or cut short."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import zstandard
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection
from rosbags.rosbag2.storage_mcap import McapReader

from reid_ros.cameras.topics import COMPRESSED_IMAGE, REPORTS
from reid_ros.errors import InputError
from reid_ros.recordings.bag_types import Topic
from reid_ros.recordings.receive_order import in_order, without_wild_times
from reid_ros.recordings.salvage import Record, salvaged

SUFFIXES = (".mcap", ".db3", ".bag", ".mcap.zstd", ".db3.zstd", ".bag.active")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
# Their first message tells what the topic's name doesn't.
_SAMPLED = (COMPRESSED_IMAGE, REPORTS)
_QUICK_BYTES = 10**8
_LONE_NS = 60 * 10**9
_log = logging.getLogger(__name__)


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
        self.foreign = defaultdict[str, set[str]](set)
        """By encoding, the topics that are in none of ROS's."""
        self._warn, self._lateness_ns = warn, 0
        with self._unpacked() as plain:
            self._indexed = self._read_index(plain)
            if not self._indexed:
                self._scan(plain)

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        with self._unpacked() as plain:
            try:
                read = _indexed_records if self._indexed else self._sorted_records
                for topic, arrival_ns, raw in read(plain, topics):
                    yield topic, arrival_ns, _plain(topic, raw)
            except Exception as error:
                if not self.damage:
                    self._warn(f"{self.path} is damaged, so the rest of it is skipped: {error}")

    def _read_index(self, plain: Path) -> bool:
        if plain.with_name(f"{plain.name}-wal").exists():
            return False
        try:
            with _reader(plain) as reader:
                if not _is_wholly_indexed(reader) or _has_lone_end(reader):
                    return False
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
        if plain.is_file() and plain.stat().st_size > _QUICK_BYTES:
            _log.info("%s has no index to use, so it is read once to list it.", self.path)
        self.start_ns, self.end_ns = 2**63, 0
        try:
            for topic, arrival_ns, raw in without_wild_times(self._up_to_damage(plain)):
                if topic.kind in _SAMPLED and not self.counts[topic]:
                    self.samples[topic] = _plain(topic, raw)
                self.counts[topic] += 1
                self.start_ns = min(self.start_ns, arrival_ns)
                self.end_ns = max(self.end_ns, arrival_ns)
                self._lateness_ns = max(self._lateness_ns, self.end_ns - arrival_ns)
        except zstandard.ZstdError as error:
            self.damage = str(error)

    def _sorted_records(self, plain: Path, topics: Collection[str]) -> Iterator[Record]:
        listed_whole, last_ns = not self.damage, 0
        records = without_wild_times(self._up_to_damage(plain))
        for record in in_order((r for r in records if r[0].name in topics), self._lateness_ns):
            if record[1] < last_ns:
                self._warn(
                    f"{self.path} has no index, and is too far out of order to be sorted here, so "
                    "some messages come late. `mcap sort` mends an MCAP."
                )
            last_ns = record[1]
            yield record
        if listed_whole and self.damage:
            self._warn(f"{self.path} is damaged, so the rest of it is skipped: {self.damage}")

    def _up_to_damage(self, plain: Path) -> Iterator[Record]:
        try:
            yield from salvaged(plain, lambda encoding, topic: self.foreign[encoding].add(topic))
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


def _is_wholly_indexed(reader: rosbag1.Reader | rosbag2.Reader) -> bool:
    """rosbags skips what an MCAP's indexes leave out, and takes every encoding for ROS's."""
    if isinstance(reader, rosbag1.Reader):
        return True
    if any(getattr(c.ext, "serialization_format", "") != "cdr" for c in reader.connections):
        return False
    if not isinstance(reader.storage, McapReader):
        return True
    indexed = sum(sum(chunk.channel_count.values()) for chunk in reader.storage.chunks)
    return 0 < indexed == reader.message_count == sum(c.msgcount for c in reader.connections)


def _has_lone_end(reader: rosbag1.Reader | rosbag2.Reader) -> bool:
    """An index puts a wild time first or last. Only the file's own order tells it from a pause."""
    if isinstance(reader, rosbag1.Reader):  # A scan takes every ROS 1 file for one cut short.
        return False
    for span in ({"stop": reader.start_time + _LONE_NS}, {"start": reader.end_time - _LONE_NS}):
        if len([*islice(reader.messages(reader.connections, **span), 2)]) < 2:
            return reader.message_count > 2
    return False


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
