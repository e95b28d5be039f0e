"""Holds back a recording's reports from the cameras that show the traffic before the others do.

Live reports are never held, since a late list is no use.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace

from reid_ros.core.report import CameraReport


def delayed(
    reports: Iterable[tuple[int, CameraReport]], offsets_s: Callable[[], Mapping[str, float]]
) -> Iterator[tuple[int, CameraReport]]:
    """Each with its arrival. `offsets_s` gives the clock offsets that are known to be needed."""
    held: list[tuple[int, int, CameraReport]] = []
    latest_ns: dict[str, int] = {}
    for number, (arrival_ns, report) in enumerate(reports):
        stated_s = report.geometry.clock_offset_s
        needed_s, due_ns = offsets_s().get(report.camera, stated_s), arrival_ns
        if needed_s > stated_s:
            report = replace(report, geometry=replace(report.geometry, clock_offset_s=needed_s))
            due_ns += round((needed_s - stated_s) * 1e9)
        if held:
            # When the delay shrinks, a report must not overtake those that are still held.
            due_ns = max(due_ns, latest_ns.get(report.camera, due_ns))
        latest_ns[report.camera] = due_ns
        heapq.heappush(held, (due_ns, number, report))
        while held and held[0][0] <= arrival_ns:
            yield heapq.heappop(held)[::2]
    yield from (each[::2] for each in sorted(held))
