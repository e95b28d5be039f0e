"""A part of a recording, at no more than a given rate."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from reid_ros.cameras.frame import Frame
from reid_ros.core.report import CameraReport
from reid_ros.errors import InputError
from reid_ros.recordings.boxes_csv import BoxFrame

# In periods. A camera that runs at the rate itself keeps every frame, despite its jitter.
_EARLY = 0.25


@dataclass(frozen=True)
class Excerpt:
    since_s: float = 0.0
    """From the recording's start, as is `until_s`."""
    until_s: float = math.inf
    rate_hz: float | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.since_s < self.until_s:
            raise InputError("--until must lie after --since, and neither before 0.")
        if self.rate_hz is not None and not 0 < self.rate_hz < math.inf:
            raise InputError("--rate must be a number above 0.")


WHOLE = Excerpt()


class Cutter:
    """Without `start_ns`, the recording starts with its first image.

    The rate goes by the stamps, or `by_arrival` where those are in doubt.
    """

    def __init__(
        self, excerpt: Excerpt, start_ns: int | None = None, by_arrival: bool = False
    ) -> None:
        self.read: Counter[str] = Counter()
        """Each camera's images so far, with those that were left out."""
        self._excerpt, self._start_ns, self._by_arrival = excerpt, start_ns, by_arrival
        self._due_ns: dict[str, int] = {}
        self._left_out: Counter[str] = Counter()

    def frames[Image: Frame | BoxFrame](self, frames: Iterable[Image]) -> Iterator[Image]:
        for frame in frames:
            if self._time_s(frame.arrival_ns) >= self._excerpt.until_s:
                return
            if self._wanted(frame.camera, frame.stamp_ns, frame.arrival_ns):
                yield frame

    def reports(
        self, reports: Iterable[tuple[int, CameraReport]]
    ) -> Iterator[tuple[int, CameraReport]]:
        """They are numbered anew, so that those left out don't count as lost."""
        for arrival_ns, report in reports:
            if self._time_s(arrival_ns) >= self._excerpt.until_s:
                return
            if self._wanted(report.camera, report.stamp_ns, arrival_ns):
                sequence = max(report.sequence - self._left_out[report.camera], 0)
                yield arrival_ns, replace(report, sequence=sequence)

    def _time_s(self, arrival_ns: int) -> float:
        if self._start_ns is None:
            self._start_ns = arrival_ns
        return max(arrival_ns - self._start_ns, 0) / 1e9

    def _wanted(self, camera: str, stamp_ns: int, arrival_ns: int) -> bool:
        self.read[camera] += 1
        begun = self._time_s(arrival_ns) >= self._excerpt.since_s
        wanted = begun and self._is_due(camera, arrival_ns if self._by_arrival else stamp_ns)
        self._left_out[camera] += not wanted
        return wanted

    def _is_due(self, camera: str, stamp_ns: int) -> bool:
        if not self._excerpt.rate_hz:
            return True
        period_ns = round(1e9 / self._excerpt.rate_hz)
        early_ns = self._due_ns.get(camera, stamp_ns) - stamp_ns
        if _EARLY * period_ns < early_ns < 2 * period_ns:
            return False
        # After a gap, or a step back in time, the count starts anew.
        self._due_ns[camera] = stamp_ns + period_ns + early_ns * (abs(early_ns) < period_ns / 2)
        return True
