"""Tells whether a spreadsheet has rounded a column of stamps."""

import math
from pathlib import Path
from typing import Self

import numpy as np

from reid_ros.core.arrays import Ints
from reid_ros.errors import InputError

_STAMP_DIGITS, _SPREADSHEET_DIGITS, _SHOWN_DIGITS = 19, 15, 6
_UNEVEN_ENDINGS = 3


class Rounding:
    """A spreadsheet keeps 15 digits, which for nanoseconds since 1970 is a step of 10 µs.

    Clocks step by 1 µs or 1 ms, and a few stamps may end in zeros by chance.
    """

    def __init__(self) -> None:
        self._count, self._least, self._divisor = 0, 2**63, 0
        self._endings: set[int] = set()

    def add(self, values: Ints) -> Self:
        if len(values):
            self._count += len(values)
            self._least = min(self._least, int(values.min()))
            self._divisor = math.gcd(self._divisor, int(np.gcd.reduce(values)))
            if len(self._endings) < _UNEVEN_ENDINGS:
                self._endings.update(np.unique(values % 10**6).tolist())
        return self

    def refuse(self, path: Path, column: str) -> None:
        if self._count and self._rounded():
            raise InputError(
                f"{path}: {column} ends in zeros in every row, as in {self._least}: a spreadsheet "
                "has rounded it. Use the original file, or import that column as text."
            )

    def _rounded(self) -> bool:
        if (digits := len(str(self._least))) < _STAMP_DIGITS:
            return False
        step, common = 10 ** (digits - _SPREADSHEET_DIGITS), self._divisor
        if common % 10 ** (digits - _SHOWN_DIGITS) == 0:
            return self._count > 20  # 1.70300E+18 was read, and written out again in full.
        uneven = len(self._endings) >= _UNEVEN_ENDINGS
        return uneven and common < 10**6 and common % step == 0 and common % (10 * step) != 0
