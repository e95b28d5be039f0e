"""Holds lists back for a minute or two, and hands them on as they should have been."""

from collections.abc import Iterable, Iterator

from reid_ros.fusion.hindsight.window import Window
from reid_ros.fusion.moment import Moment, Record

# It looks this far ahead and back, or less where that would hold too many boxes.
_AHEAD_NS, _BACK_NS = 65 * 10**9, 30 * 10**9
_MAX_BOXES = 150_000


def with_hindsight(moments: Iterable[Moment]) -> Iterator[Moment]:
    hindsight = Hindsight()
    for moment in moments:
        yield from hindsight.add(moment)
    yield from hindsight.flush()


class Hindsight:
    """Every moment comes back once, in order. It takes only those that fusion made."""

    def __init__(self) -> None:
        self._held: list[tuple[Moment, Record]] = []
        self._done = self._boxes = 0
        """How many of those have been handed on, and how many boxes the others have."""
        self._settled: dict[int, int] = {}
        """The final id of each track that has been handed on."""

    def add(self, moment: Moment) -> list[Moment]:
        record, ready = moment.record, []
        assert record is not None
        if self._held and _axes(self._held[-1][1]) != _axes(record):
            ready = self.flush()
        self._held.append((moment, record))
        self._boxes += len(record.boxes) + 1
        if (
            moment.stamp_ns - self._held[self._done][0].stamp_ns > 2 * _AHEAD_NS
            or self._boxes > _MAX_BOXES
        ):
            ready += self._finish((self._done + len(self._held) + 1) // 2)
        return ready

    def flush(self) -> list[Moment]:
        ready = self._finish(len(self._held)) if self._held else []
        self._held, self._done, self._settled = [], 0, {}
        return ready

    def _finish(self, end: int) -> list[Moment]:
        window = Window(self._held, self._settled)
        ready = window.moments(self._done, end)
        oldest_ns = self._held[end - 1][0].stamp_ns - _BACK_NS
        start = next(i for i, (moment, _) in enumerate(self._held) if moment.stamp_ns >= oldest_ns)
        start = max(start, end - (end - self._done) // 2)
        self._settled = window.settled(start, end)
        self._held, self._done = self._held[start:], end - start
        self._boxes = sum(len(record.boxes) + 1 for _, record in self._held[self._done :])
        return ready


def _axes(record: Record) -> tuple[int, bool]:
    """Nothing carries over to another time axis or another map."""
    return record.origin_ns, record.mapped
