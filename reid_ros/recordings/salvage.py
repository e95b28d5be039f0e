"""Reads a bag's file from its start, where it has no index, as after a crash.

Each reader gives the messages up to the damage, and then raises whatever it ran into.
"""

import sqlite3
import struct
from collections.abc import Callable, Iterator
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import lz4.frame  # type: ignore[import-untyped]
import zstandard
from mcap import records as mcap
from mcap.opcode import Opcode
from mcap.stream_reader import StreamReader, breakup_chunk
from rosbags.rosbag1 import reader as ros1

from reid_ros.recordings.bag_types import Topic

Record = tuple[Topic, int, bytes]
"""A message's topic, its receive time and its bytes."""
Foreign = Callable[[str, str], None]
"""Is told the encoding and the topic of each message that is not in one of ROS's encodings."""

# Its opcode, length, two times, size, checksum, and the length of its compression's name.
_CHUNK_HEAD = struct.Struct("<B8x16x8x4xI")


def salvaged(path: Path, foreign: Foreign) -> Iterator[Record]:
    if path.suffix == ".db3":
        yield from _of_sqlite(path, foreign)
    else:
        with path.open("rb") as file:
            yield from _of_mcap(file, foreign) if path.suffix == ".mcap" else _of_ros1(file)


def _of_mcap(file: BinaryIO, foreign: Foreign) -> Iterator[Record]:
    schemas: dict[int, mcap.Schema] = {}
    topics: dict[int, Topic] = {}
    others: dict[int, tuple[str, str]] = {}
    for record in _mcap_records(file):
        if isinstance(record, mcap.Schema):
            schemas[record.id] = record
        elif isinstance(record, mcap.Channel):
            encoding, schema = record.message_encoding, schemas.get(record.schema_id)
            if encoding not in ("cdr", "ros1"):
                others[record.id] = encoding or "an unnamed encoding", record.topic
            elif schema is None:
                others[record.id] = f"{encoding} without a schema", record.topic
            else:
                definition, is_ros1 = schema.data.decode(), encoding == "ros1"
                topics[record.id] = Topic.of(record.topic, schema.name, definition, is_ros1)
        elif isinstance(record, mcap.Message) and record.channel_id in others:
            foreign(*others[record.channel_id])
        elif isinstance(record, mcap.Message) and record.channel_id in topics:
            yield topics[record.channel_id], record.log_time, record.data


def _mcap_records(file: BinaryIO) -> Iterator[mcap.McapRecord]:
    start = 0
    try:
        for record in StreamReader(file, emit_chunks=True).records:
            yield from breakup_chunk(record) if isinstance(record, mcap.Chunk) else [record]
            start = file.tell()
    except Exception:
        # The chunk that was cut may hold many seconds of small messages.
        file.seek(start)
        opcode, name_length = _CHUNK_HEAD.unpack(file.read(_CHUNK_HEAD.size))
        if opcode == Opcode.CHUNK:
            compression, length = struct.unpack(f"<{name_length}sQ", file.read(name_length + 8))
            content = file.read(length)
            if compression == b"zstd":
                content = zstandard.ZstdDecompressor().decompressobj().decompress(content)
            elif compression == b"lz4":
                content = lz4.frame.LZ4FrameDecompressor().decompress(content)
            yield from StreamReader(BytesIO(content), skip_magic=True).records
        raise


def _of_sqlite(path: Path, foreign: Foreign) -> Iterator[Record]:
    """Unlike rosbags, this also sees what is still in a write-ahead log."""
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
        # Otherwise SQLite refuses a file that is shorter than its header says.
        database.execute("PRAGMA writable_schema = ON")
        definitions = {}
        if database.execute("PRAGMA table_info(message_definitions)").fetchall():
            query = "SELECT topic_type, encoded_message_definition FROM message_definitions"
            definitions = dict(database.execute(query))
        topics = {
            number: Topic.of(name, kind, definitions.get(kind, ""), ros1=False)
            for number, name, kind in database.execute("SELECT id, name, type FROM topics")
        }
        query = "SELECT id, serialization_format FROM topics"
        encodings = dict(database.execute(query))
        query = "SELECT topic_id, timestamp, data FROM messages"
        for number, arrival_ns, raw in database.execute(query):
            if encodings[number] in ("cdr", ""):
                yield topics[number], arrival_ns, raw
            else:
                foreign(encodings[number], topics[number].name)


def _of_ros1(file: BinaryIO) -> Iterator[Record]:
    if file.read(13) != b"#ROSBAG V2.0\n":
        raise ValueError("it is no MCAP, sqlite3 or ROS 1 file")
    topics: dict[int, Topic] = {}
    for header, content in _ros1_records(file):
        kind = header.get_uint8("op")
        if kind == ros1.RecordType.CONNECTION:
            fields = ros1.Header.read(BytesIO(struct.pack("<I", len(content)) + content))
            texts = header["topic"], fields["type"], fields["message_definition"]
            name, type_, definition = (text.decode() for text in texts)
            topics[header.get_uint32("conn")] = Topic.of(name, type_, definition, ros1=True)
        elif kind == ros1.RecordType.MSGDATA:
            yield topics[header.get_uint32("conn")], header.get_time("time"), content
    raise EOFError("it has no index")


def _ros1_records(file: BinaryIO) -> Iterator[tuple[ros1.Header, bytes]]:
    while file.read(1):
        file.seek(-1, 1)
        header, length = ros1.Header.read(file), ros1.read_uint32(file)
        if header.get_uint8("op") != ros1.RecordType.CHUNK:
            yield header, ros1.read_bytes(file, length)
        # A plain chunk's records simply follow, even if its length was never filled in.
        elif (compression := header.get_string("compression")) != "none":
            yield from _ros1_records(BytesIO(ros1.decompressors[compression](file.read(length))))
