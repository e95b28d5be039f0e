"""Groups reports into moments, without ever waiting for a dead camera."""

from collections import deque
from dataclasses import dataclass, field

from reid_ros.report import CameraReport
from reid_ros.settings import FusionSettings

_HEARTBEAT_NS = 500_000_000


@dataclass
class _Source:
    arrival_ns: int
    period_ns: int = 0
    waiting: deque[tuple[int, CameraReport]] = field(default_factory=deque)


@dataclass(frozen=True)
class ReportSet:
    reports: list[CameraReport]
    """At most one per camera, by camera name."""
    arrivals_ns: list[int]
    live: tuple[str, ...]
    closed_ns: int


class Synchronizer:
    def __init__(self, settings: FusionSettings) -> None:
        self._deadline_ns = round(settings.deadline_s * 1e9)
        self._timeout_ns = round(settings.camera_timeout_s * 1e9)
        self._sources: dict[str, _Source] = {}
        self._started = False
        self._closed_ns = 0

    def add(self, report: CameraReport, arrival_ns: int) -> None:
        source = self._sources.setdefault(report.camera, _Source(arrival_ns))
        gap_ns = max(arrival_ns - source.arrival_ns, 0)
        # One outage must not teach that the camera is slow.
        source.period_ns = min(gap_ns, 2 * source.period_ns + self._timeout_ns)
        source.arrival_ns = arrival_ns
        source.waiting.append((arrival_ns, report))

    def live(self, now_ns: int) -> tuple[str, ...]:
        return tuple(
            name
            for name, source in sorted(self._sources.items())
            if source.waiting
            or abs(now_ns - source.arrival_ns) <= max(self._timeout_ns, 3 * source.period_ns)
        )

    def pop(self, now_ns: int, flush: bool = False) -> ReportSet | None:
        """The next moment's reports, if it has closed."""
        ready = [source for _, source in sorted(self._sources.items()) if source.waiting]
        if not ready:
            return self._heartbeat(now_ns)
        live = self.live(now_ns)
        waited_ns = abs(now_ns - min(source.waiting[0][0] for source in ready))
        # Until the first deadline, nobody knows which cameras there are.
        complete = self._started and len(ready) == len(live)
        overtaken = any(len(source.waiting) > 1 for source in ready)
        if not (flush or complete or overtaken or waited_ns >= self._deadline_ns):
            return None
        self._started, self._closed_ns = True, now_ns
        taken = [source.waiting.popleft() for source in ready]
        return ReportSet(
            [report for _, report in taken], [arrival for arrival, _ in taken], live, now_ns
        )

    def _heartbeat(self, now_ns: int) -> ReportSet | None:
        """While no camera is live, the list still goes out, and says so."""
        waited_ns = abs(now_ns - self._closed_ns)
        if not self._started or waited_ns < _HEARTBEAT_NS or self.live(now_ns):
            return None
        self._closed_ns = now_ns
        return ReportSet([], [], (), now_ns)
