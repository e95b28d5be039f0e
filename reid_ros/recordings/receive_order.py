"""Puts the messages of a file that has no index in the order of their receive times."""

import heapq
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from reid_ros.recordings.salvage import Record

_NEIGHBOURS = 4
# A recorder's threads write a little out of turn, and those times are true.
_JITTER_NS = 100_000_000
_MAX_HELD_BYTES = 2**28


def without_wild_times(records: Iterable[Record]) -> Iterator[Record]:
    """A time that is out of order, and far from all its neighbours', becomes the next one's.

    Sorted by it, an image would come long before or after its camera's others.
    """
    rest = iter(records)
    behind_ns, ahead = deque[int](maxlen=_NEIGHBOURS), deque(islice(rest, _NEIGHBOURS))
    while ahead:
        ahead.extend(islice(rest, 1))
        topic, arrival_ns, raw = ahead.popleft()
        if len(near_ns := [*behind_ns, *(record[1] for record in ahead)]) > 1:
            first_ns, last_ns = min(near_ns), max(near_ns)
            limit_ns = max(last_ns - first_ns, _JITTER_NS)
            if (ahead and arrival_ns > last_ns + limit_ns) or (
                behind_ns and arrival_ns < first_ns - limit_ns
            ):
                arrival_ns = ahead[0][1] if ahead else behind_ns[-1]
        behind_ns.append(arrival_ns)
        yield topic, arrival_ns, raw


def in_order(
    records: Iterable[Record], lateness_ns: int, max_held_bytes: int = _MAX_HELD_BYTES
) -> Iterator[Record]:
    """Of records that are up to `lateness_ns` behind an earlier one, as far as memory allows."""
    held: list[tuple[int, int, Record]] = []
    held_bytes = 0
    for number, record in enumerate(records):
        heapq.heappush(held, (record[1], number, record))
        held_bytes += len(record[2])
        while held and (held[0][0] <= record[1] - lateness_ns or held_bytes > max_held_bytes):
            first = heapq.heappop(held)[2]
            held_bytes -= len(first[2])
            yield first
    yield from (record for _, _, record in sorted(held))
