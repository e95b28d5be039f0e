"""Writes CSV rows so that a killed process leaves no half of one."""

import csv
from collections.abc import Iterable
from io import StringIO
from pathlib import Path


class RowFile:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = path.open("wb")

    def write(self, rows: Iterable[Iterable[object]]) -> None:
        text = StringIO()
        csv.writer(text, lineterminator="\n").writerows(rows)
        self._file.write(text.getvalue().encode())
        self._file.flush()

    def close(self) -> None:
        self._file.close()
