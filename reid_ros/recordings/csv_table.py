"""Reads users' CSV files, as people and spreadsheets save them."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from io import TextIOWrapper
from itertools import chain, compress, islice
from pathlib import Path

import numpy as np

from reid_ros.core.arrays import Bools, Floats, Ints
from reid_ros.errors import InputError
from reid_ros.progress import Advance, progress_bar
from reid_ros.recordings.rounding import Rounding

_HEADER_WITHIN_LINES = 20
# Longer parts are slower, since their cells leave the processor's cache.
_PART_ROWS = 2000
_MB, _QUICK_MB = 10**6, 5
_INTEGER = re.compile(r"([+-]?\d{1,19})(?:\.0)?")


@dataclass(frozen=True)
class CsvTable:
    """Cells as text, by lower-case column name. Each getter names the line of a bad value."""

    path: Path
    columns: dict[str, Sequence[str]]
    lines: list[int]
    decimal_comma: bool
    roundings: defaultdict[str, Rounding] | None = None
    """By column, of a file that is read in parts, and so is judged after the last one."""

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def text(self, name: str) -> list[str]:
        cells = list(self.columns[name])
        if not all(cells):
            self.refuse(name, [not cell for cell in cells], "must not be empty")
        return cells

    def integers(self, name: str) -> Ints:
        values = [int(m[1]) if m else 2**63 for m in map(_INTEGER.fullmatch, self.columns[name])]
        if max(map(abs, values), default=0) >= 2**63:
            self.refuse(
                name,
                [abs(value) >= 2**63 for value in values],
                "must be a whole number with all its digits (a spreadsheet may have rounded it)",
            )
        integers = np.array(values, np.int64)
        if self.roundings is None:
            Rounding().add(integers).refuse(self.path, name)
        else:
            self.roundings[name].add(integers)
        return integers

    def numbers(self, *names: str, blank: float | None = None) -> Floats:
        """(rows, names) finite numbers. An empty cell reads as `blank`, if that is given."""
        table = np.empty((len(self), len(names)))
        for index, name in enumerate(names):
            cells = self.columns[name]
            try:
                values = np.fromiter(map(float, cells), float, len(cells))
            except ValueError:
                values = np.array([self._number(cell) for cell in cells], float)
            wrong = ~np.isfinite(values)
            if blank is not None:
                excused = np.array([not cell for cell in cells], bool)
                values[excused], wrong[excused] = blank, False
            self.refuse(name, wrong, "must be a number")
            table[:, index] = values
        return table

    def refuse(self, name: str, wrong: Bools | list[bool], rule: str) -> None:
        """Raises for the first row that is `wrong`."""
        for row in np.flatnonzero(wrong)[:1]:
            raise InputError(
                f"{self.path}, line {self.lines[row]}: {name} {rule}, "
                f"but is {self.columns[name][row]!r}."
            )

    def _number(self, cell: str) -> float:
        try:
            return float(cell.replace(",", ".") if self.decimal_comma else cell)
        except ValueError:
            return np.nan


def read_csv(path: Path, required: Sequence[str]) -> CsvTable:
    """The table whose header has the `required` columns, between commas, semicolons or tabs."""
    [(table, _)] = _tables(path, required, None)
    return table


@contextmanager
def csv_parts(path: Path, required: Sequence[str]) -> Iterator[Iterator[CsvTable]]:
    """As `read_csv`, in parts of a few rows each, and with a progress bar for a large file."""
    total_mb = path.stat().st_size // _MB if path.is_file() else 0

    def parts(advance: Advance) -> Iterator[CsvTable]:
        roundings, done_mb = defaultdict[str, Rounding](Rounding), 0
        for table, position in _tables(path, required, _PART_ROWS):
            if len(table):
                yield replace(table, roundings=roundings)
            advance(position // _MB - done_mb)
            done_mb = position // _MB
        for name, rounding in roundings.items():
            rounding.refuse(path, name)

    with progress_bar(f"Reading {path.name}, in MB", total_mb, total_mb > _QUICK_MB) as advance:
        yield parts(advance)


def _tables(
    path: Path, required: Sequence[str], length: int | None
) -> Iterator[tuple[CsvTable, int]]:
    """Of up to `length` rows each, with the bytes that have been read by then."""
    lines = [0]
    try:
        with path.open("rb") as raw, TextIOWrapper(raw, "utf-8-sig", newline="") as file:
            top = list(islice(file, _HEADER_WITHIN_LINES))
            start, delimiter, header = _header(path, top, required)
            rest, lines = chain(top[start:], file), [start]
            reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True)
            while True:
                rows, lines = [], lines[-1:]
                for row in islice(reader, length):
                    rows.append(row)
                    lines.append(start + reader.line_num)
                table = _table(path, header, rows, lines[1:], delimiter != ",")
                yield table, raw.tell() if raw.seekable() else 0
                if len(rows) != length:
                    return
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    except csv.Error:
        raise InputError(
            f"{path}, line {lines[-1] + 1}: a cell does not end. Is a quote left open?"
        ) from None


def _table(
    path: Path, header: list[str], rows: list[list[str]], lines: list[int], decimal_comma: bool
) -> CsvTable:
    width = len(header)
    for line, row in zip(lines, rows, strict=True):
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise InputError(f"{path}, line {line}: more cells than the header has columns.")
            row[width:] = [""] * (width - len(row))
    filled = list(map(str.strip, map("".join, rows)))
    cells = list(zip(*compress(rows, filled), strict=True)) or [()] * width
    columns: dict[str, Sequence[str]] = {
        name: list(map(str.strip, column))
        for name, column in zip(header, cells, strict=True)
        if name
    }
    if "camera" in columns:
        # An accent may be one character or two, and the two look the same.
        columns["camera"] = [unicodedata.normalize("NFC", name) for name in columns["camera"]]
    return CsvTable(path, columns, list(compress(lines, filled)), decimal_comma)


def _header(path: Path, lines: list[str], required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line number, its delimiter and its names."""
    fewest = list(required)
    for number, line in enumerate(lines, 1):
        for delimiter in ",;\t":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]
            while names and not names[-1]:
                names.pop()
            missing = [name for name in required if name not in names]
            if not missing:
                if repeated := [name for name in names if name and names.count(name) > 1]:
                    raise InputError(f"{path}: the column '{repeated[0]}' stands twice.")
                return number, delimiter, names
            fewest = min(fewest, missing, key=len)
    raise InputError(
        f"{path}: the header lacks {', '.join(fewest)}. It needs {', '.join(required)}."
    )
