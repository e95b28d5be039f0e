"""Dataclasses whose fields are arrays with one row per thing."""

from typing import Self

import numpy as np

from reid_ros.core.arrays import Bools, Ints


class Table:
    def __len__(self) -> int:
        return len(next(iter(vars(self).values())))

    def __getitem__(self, rows: Bools | Ints) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    @classmethod
    def joined(cls, *tables: Self) -> Self:
        columns = zip(*(vars(table).values() for table in tables), strict=True)
        return cls(*map(np.concatenate, columns))

    def keep(self, rows: Bools | Ints) -> None:
        vars(self).update(vars(self[rows]))

    def extend(self, other: Self) -> None:
        vars(self).update(vars(self.joined(self, other)))
