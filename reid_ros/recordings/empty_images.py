"""An image without boxes leaves no row in a CSV file, only a gap in its camera's rhythm."""

from collections.abc import Iterator

import numpy as np

from reid_ros.core.arrays import Ints

# After this many empty images every track has ended, so a night's gap costs no more.
_MAX_PER_GAP = 100


class EmptyImages:
    """The times of those that are missing among one camera's rising `times_ns`."""

    def __init__(self, times_ns: Ints) -> None:
        self._period_ns = _period_ns(times_ns)
        rows = np.flatnonzero(np.diff(times_ns) >= 1.5 * self._period_ns)
        self._starts_ns = times_ns[rows]
        periods = np.round((times_ns[1:][rows] - self._starts_ns) / self._period_ns)
        self._counts = np.clip(periods - 1, 0, _MAX_PER_GAP).astype(np.uint8)

    def __len__(self) -> int:
        return int(self._counts.sum())

    def __iter__(self) -> Iterator[int]:
        for start_ns, count in zip(self._starts_ns, self._counts, strict=True):
            yield from (int(start_ns) + self._period_ns * (step + 1) for step in range(count))


def _period_ns(times_ns: Ints) -> int:
    return int(np.median(np.diff(times_ns), overwrite_input=True)) if len(times_ns) > 1 else 1
