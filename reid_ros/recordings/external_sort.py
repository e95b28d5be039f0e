"""Sorts more rows by time than fit in memory."""

import os
import weakref
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile, gettempdir

import numpy as np
from numpy.typing import NDArray

from reid_ros.errors import InputError

Rows = NDArray[np.void]
"""A structured array with the field `time_ns`."""


class ExternalSort:
    """Keeps sorted runs in a temporary file, and merges them each time that it is read."""

    def __init__(self, parts: Iterable[Rows], run_length: int = 2**18) -> None:
        self._run_length = run_length
        self._runs: list[range] = []
        try:
            # It has no name, so not even a kill leaves it behind.
            self._file = TemporaryFile(prefix="reid-")  # noqa: SIM115
            weakref.finalize(self, self._file.close)
            for run in _gathered(parts, run_length):
                self._dtype, start = run.dtype, len(self)
                self._file.write(_sorted(run).tobytes())
                self._runs.append(range(start, start + len(run)))
            self._file.flush()
        except OSError as error:
            raise InputError(
                f"{gettempdir()}: {error.strerror}. Set TMPDIR to a folder with room for sorting."
            ) from None

    def __len__(self) -> int:
        return self._runs[-1].stop if self._runs else 0

    def blocks(self) -> Iterator[Rows]:
        """In the order of time. One time's rows stay together, up to the length of a run."""
        held: list[Rows] = []
        for merged in self._merged():
            block = np.concatenate([*held, merged])
            cut = int(np.searchsorted(block["time_ns"], block["time_ns"][-1]))
            if len(block) - cut > self._run_length:
                cut = len(block)
            held = [block[cut:]] if cut < len(block) else []
            if cut:
                yield block[:cut]
        yield from held

    def _merged(self) -> Iterator[Rows]:
        readers = [self._read(run) for run in self._runs]
        heads = {reader: next(reader) for reader in readers}
        while heads:
            safe_ns = min(head["time_ns"][-1] for head in heads.values())
            taken = []
            for reader, head in list(heads.items()):
                cut = int(np.searchsorted(head["time_ns"], safe_ns, "right"))
                taken.append(head[:cut])
                if (rest := head[cut:] if cut < len(head) else next(reader, None)) is None:
                    del heads[reader]
                else:
                    heads[reader] = rest
            yield _sorted(np.concatenate(taken))

    def _read(self, run: range) -> Iterator[Rows]:
        step, size = max(self._run_length // 2 // len(self._runs), 1), self._dtype.itemsize
        for start in run[::step]:
            length = min(step, run.stop - start)
            data = os.pread(self._file.fileno(), length * size, start * size)
            yield np.frombuffer(data, self._dtype)


def _gathered(parts: Iterable[Rows], length: int) -> Iterator[Rows]:
    held: list[Rows] = []
    for part in parts:
        held.append(part)
        if sum(map(len, held)) >= length:
            yield np.concatenate(held)
            held = []
    if any(map(len, held)):
        yield np.concatenate(held)


def _sorted(rows: Rows) -> Rows:
    return rows.take(np.argsort(rows["time_ns"], kind="stable"))
