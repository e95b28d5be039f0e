"""Reads users' CSV files, as people and spreadsheets save them."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from reid_ros.core.arrays import Bools, Floats, Ints
from reid_ros.errors import InputError

_HEADER_WITHIN_LINES = 20
_STAMP_DIGITS, _SPREADSHEET_DIGITS, _SHOWN_DIGITS = 19, 15, 6
_INTEGER = re.compile(r"[+-]?\d{1,19}")


@dataclass(frozen=True)
class CsvTable:
    """Cells as text, by lower-case column name. Each getter names the line of a bad value."""

    path: Path
    columns: dict[str, Sequence[str]]
    lines: list[int]
    decimal_comma: bool

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def text(self, name: str) -> list[str]:
        cells = list(self.columns[name])
        self.refuse(name, [not cell for cell in cells], "must not be empty")
        return cells

    def integers(self, name: str) -> Ints:
        cells = self.columns[name]
        self.refuse(
            name,
            [not _INTEGER.fullmatch(cell) or abs(int(cell)) >= 2**63 for cell in cells],
            "must be a whole number with all its digits (a spreadsheet may have rounded it)",
        )
        values = np.array([int(cell) for cell in cells], np.int64)
        if _rounded(values):
            raise InputError(
                f"{self.path}: {name} ends in zeros in every row, as in {cells[0]}: a spreadsheet "
                "has rounded it. Use the original file, or import that column as text."
            )
        return values

    def numbers(self, *names: str, blank: float | None = None) -> Floats:
        """(rows, names) finite numbers. An empty cell reads as `blank`, if that is given."""
        table = np.empty((len(self), len(names)))
        for index, name in enumerate(names):
            cells = self.columns[name]
            values = np.array([self._number(cell) for cell in cells], float)
            excused = np.array([blank is not None and not cell for cell in cells], bool)
            self.refuse(name, ~np.isfinite(values) & ~excused, "must be a number")
            table[:, index] = np.where(excused, blank or 0.0, values)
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


def _rounded(values: Ints) -> bool:
    """A spreadsheet keeps 15 digits, which for nanoseconds since 1970 is a step of 10 µs.

    Clocks step by 1 µs or 1 ms, and a few stamps may end in zeros by chance.
    """
    digits = len(str(values.min())) if len(values) else 0
    if digits < _STAMP_DIGITS:
        return False
    step, common = 10 ** (digits - _SPREADSHEET_DIGITS), int(np.gcd.reduce(values))
    if common % 10 ** (digits - _SHOWN_DIGITS) == 0:
        return len(values) > 20  # 1.70300E+18 was read, and written out again in full.
    uneven = len(np.unique(values % 10**6)) > 2
    return uneven and common < 10**6 and common % step == 0 and common % (10 * step) != 0


def read_csv(path: Path, required: Sequence[str]) -> CsvTable:
    """The table whose header has the `required` columns, between commas, semicolons or tabs."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = file.readlines()
        start, delimiter, header = _header(path, lines, required)
        reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
        numbered = [(start + reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    numbered = [(line, row) for line, row in numbered if any(row)]
    for line, row in numbered:
        if any(row[len(header) :]):
            raise InputError(f"{path}, line {line}: more cells than the header has columns.")
        row += [""] * (len(header) - len(row))
    columns: dict[str, Sequence[str]] = {
        name: [row[index] for _, row in numbered] for index, name in enumerate(header) if name
    }
    return CsvTable(path, columns, [line for line, _ in numbered], delimiter != ",")


def _header(path: Path, lines: list[str], required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The header's line number, its delimiter and its names."""
    fewest = list(required)
    for number, line in enumerate(lines[:_HEADER_WITHIN_LINES], 1):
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
