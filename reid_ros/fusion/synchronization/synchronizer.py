"""Groups reports into moments, without ever waiting for a dead camera or for a vehicle's."""

from collections import deque
from dataclasses import dataclass, field
from statistics import median_low

from reid_ros.core.report import CameraReport
from reid_ros.settings import FusionSettings

_BLIND_PERIOD_NS = 400_000_000
# Both in the camera's own periods. A silence this long is the longest of a round, and so ends it.
_PAUSE, _OVERDUE = 0.6, 2.0


@dataclass
class _Source:
    arrival_ns: int
    carried: bool = False
    slowest_ns: int = 0
    period_ns: int = 0
    """0 until it is known."""
    gaps_ns: deque[int] = field(default_factory=lambda: deque(maxlen=5))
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
        self.settings = settings
        self._sources: dict[str, _Source] = {}
        self._started = False
        self._closed_ns = 0

    def add(self, report: CameraReport, arrival_ns: int) -> None:
        if report.camera not in self._sources:
            self._sources = dict(
                sorted((self._sources | {report.camera: _Source(arrival_ns)}).items())
            )
        source = self._sources[report.camera]
        if (gap_ns := arrival_ns - source.arrival_ns) > 0:
            # One outage must not teach that the camera is slow.
            source.slowest_ns = min(gap_ns, 2 * source.slowest_ns + self._timeout_ns)
            source.gaps_ns.append(gap_ns)
            source.period_ns = median_low(source.gaps_ns)
        source.arrival_ns, source.carried = arrival_ns, bool(report.geometry.carrier)
        source.waiting.append((arrival_ns, report))

    def forget(self, camera: str) -> None:
        self._sources.pop(camera, None)

    def departed(self, now_ns: int, silence_ns: int) -> list[str]:
        """The vehicles' cameras that have been silent for this long, and are not live."""
        return [
            name
            for name, source in self._sources.items()
            if source.carried
            and not source.waiting
            and abs(now_ns - source.arrival_ns)
            > max(silence_ns, self._timeout_ns, 3 * source.slowest_ns)
        ]

    def live(self, now_ns: int) -> tuple[str, ...]:
        timeout_ns = self._timeout_ns
        return tuple(
            name
            for name, source in self._sources.items()
            if source.waiting
            or abs(now_ns - source.arrival_ns) <= max(timeout_ns, 3 * source.slowest_ns)
        )

    def pop(self, now_ns: int, flush: bool = False, heartbeat: bool = False) -> ReportSet | None:
        """The next moment's reports, if it has closed.

        Otherwise an empty one closes: with `heartbeat`, and now and then while no camera is live.
        """
        live = self.live(now_ns)
        sources = [self._sources[name] for name in live]
        # Fixed cameras set the pace, whatever a radio link does. Vehicles' reports ride along.
        leaders = [source for source in sources if not source.carried] or sources
        if not (flush or self._complete(leaders, now_ns) or self._pressing(leaders, now_ns)):
            riders = [source for source in sources if source.carried]
            sources = riders if self._pressing(riders, now_ns) else []
        taken = [source.waiting.popleft() for source in sources if source.waiting]
        blind = self._started and not live and abs(now_ns - self._closed_ns) >= _BLIND_PERIOD_NS
        if not (taken or heartbeat or blind):
            return None
        self._started, self._closed_ns = self._started or bool(taken), now_ns
        return ReportSet(
            [report for _, report in taken], [arrival for arrival, _ in taken], live, now_ns
        )

    @property
    def _timeout_ns(self) -> int:
        return round(self.settings.camera_timeout_s * 1e9)

    def _complete(self, sources: list[_Source], now_ns: int) -> bool:
        """Whether no more reports are to be expected in this round."""
        ready = [source for source in sources if source.waiting]
        # Until the first deadline, nobody knows which cameras there are.
        if not (ready and self._started):
            return False
        silence_ns = now_ns - max(source.arrival_ns for source in ready)
        # Slow cameras that take turns, as behind an overloaded detector, make no rounds.
        period_ns = min(source.period_ns for source in ready)
        pause_ns = min(_PAUSE * period_ns, self.settings.deadline_s / 2 * 1e9)
        return 0 < pause_ns < silence_ns or all(
            source.waiting or 0 < _OVERDUE * source.period_ns < now_ns - source.arrival_ns
            for source in sources
        )

    def _pressing(self, sources: list[_Source], now_ns: int) -> bool:
        """Whether a report has reached its deadline, or its camera's next has come."""
        return any(
            len(source.waiting) > 1
            or abs(now_ns - source.waiting[0][0]) >= self.settings.deadline_s * 1e9
            for source in sources
            if source.waiting
        )
