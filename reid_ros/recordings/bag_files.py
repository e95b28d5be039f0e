"""Finds the files of one or several bags, and merges their messages by time."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from reid_ros.cameras.topics import TRANSFORMS
from reid_ros.errors import InputError
from reid_ros.recordings.bag_file import SUFFIXES, BagFile
from reid_ros.recordings.bag_types import Topic
from reid_ros.recordings.salvage import Record

# The files of a split bag overlap by a few messages at most.
_SEAM_NS = 10**9


def files_in(folder: Path) -> list[Path]:
    """metadata.yaml isn't needed to find them, and a crash leaves none."""
    found = {file for file in folder.glob("[!.]*") if file.name.endswith(SUFFIXES)}
    # A compressed file beside its original is a copy, or was being written.
    return sorted(file for file in found if file.with_suffix("") not in found)


class BagFiles:
    def __init__(self, paths: Collection[Path], warn: Callable[[str], None]) -> None:
        distinct = {file.resolve(): file for path in paths for file in _files_of(path)}
        files = [BagFile(path, warn) for path in distinct.values()]
        damaged = [file for file in files if file.damage]
        self.files = sorted((file for file in files if file.counts), key=lambda f: f.start_ns)
        if foreign := _foreign(files):
            if not self.files:
                raise InputError(f"{foreign} Record or convert it in ROS's own encoding, cdr.")
            warn(f"{foreign} These are skipped.")
        if damaged and not self.files:
            raise InputError(f"{damaged[0].path} can't be read as a bag: {damaged[0].damage}.")
        for file in damaged:
            warn(
                f"{file.path} was cut short, as by a crash. "
                f"Using the {file.counts.total()} messages that it still has."
            )
        self._shadows = _shadows(self.files, warn)

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        streams = [self._records(file, topics) for file in self.files]
        merged = heapq.merge(*streams, key=lambda record: record[1])
        return ((topic, arrival_ns, raw) for topic, arrival_ns, raw in merged if topic)

    def _records(
        self, file: BagFile, topics: Collection[str]
    ) -> Iterator[tuple[Topic | None, int, bytes]]:
        if not any(topic.name in topics for topic in file.counts):
            return
        yield None, file.start_ns, b""  # The merge then opens the file only when its turn comes.
        for record in file.records(topics):
            spans = self._shadows.get((file.path, record[0].name), ())
            if not any(start <= record[1] <= end for start, end in spans):
                yield record


def _files_of(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such bag.")
    if files := files_in(path) if path.is_dir() else [path]:
        return files
    raise InputError(
        f"{path} is not a bag: it has no .mcap, .db3 or .bag file. Name the bag's own folder."
    )


def _foreign(files: list[BagFile]) -> str:
    """What to say of topics in other encodings than ROS's. Empty if there are none."""
    files = [file for file in files if file.foreign]
    if not files:
        return ""
    topics = defaultdict[str, set[str]](set)
    for file in files:
        for encoding, names in file.foreign.items():
            topics[encoding] |= names
    lists = (f"{encoding} on {', '.join(sorted(topics[encoding]))}" for encoding in sorted(topics))
    return f"{files[0].path} has messages that are not ROS's: {'; '.join(lists)}."


def _shadows(
    files: list[BagFile], warn: Callable[[str], None]
) -> dict[tuple[Path, str], list[tuple[int, int]]]:
    """For a file's topic, the times at which an earlier file has that topic too.

    Two machines on one network record the same messages, which must count once.
    """
    shadows: dict[tuple[Path, str], list[tuple[int, int]]] = {}
    running: list[BagFile] = []
    for file in files:
        seam_ns = min(_SEAM_NS, (file.end_ns - file.start_ns) // 2)
        running = [other for other in running if other.end_ns > file.start_ns]
        ours = {topic.name for topic in file.counts if topic.kind != TRANSFORMS}
        for other in running:
            shared = sorted(ours & {topic.name for topic in other.counts})
            if shared and other.end_ns > file.start_ns + seam_ns:
                for name in shared:
                    shadows.setdefault((file.path, name), []).append((other.start_ns, other.end_ns))
                warn(
                    f"{other.path} and {file.path} both have {', '.join(shared)} for the same "
                    "time, and the first is used. Different cameras need different namespaces."
                )
        running.append(file)
    return shadows
