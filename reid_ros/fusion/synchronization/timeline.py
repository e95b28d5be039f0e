"""Puts reports on one time axis, whatever their cameras' clocks say."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median_low

from reid_ros.core.report import CameraReport
from reid_ros.fusion.synchronization.synchronizer import ReportSet

WILD_NS = 5_000_000_000
"""No delay is this long, so such a difference is between clocks."""
# A late stamp harms its own camera only, while an early one would drag the list's time along.
_AHEAD_NS, _LEAP_NS = 1_000_000_000, 250_000_000
_REWOUND_NS = 1_000_000_000
# A frame in the detector, and one that waits for it.
_IN_FLIGHT = 2
# Nothing is remembered for longer.
_SKIPPED_NS = 3600 * 10**9


@dataclass
class _Clock:
    """Of a camera's latest report."""

    delay_ns: int
    """From its corrected stamp to its arrival."""
    ahead_ns: int
    """How far its stamp lay in the future, with its corrections and without."""
    leap_ns: int
    """How much further than the stamp before."""
    counted_ns: int = 0


class Timeline:
    def __init__(self) -> None:
        self.now_ns = 0
        """The time of the latest moment."""
        self.origin_ns = 0
        self.usual_delay_ns = 0
        """From a stamp to its report's arrival, for most cameras."""
        self.wild_stamps: Counter[str] = Counter()
        """How many of each camera's reports have counted at their arrival."""
        self.wild_by_s: dict[str, float] = {}
        """How far the latest of them was ahead of the other cameras'."""
        self._clocks: dict[str, _Clock] = {}
        self._reached_ns = self._arrival_ns = self._rewound_by_ns = 0
        self._since_rewind: Counter[str] = Counter()
        self._started = False

    @property
    def now_s(self) -> float:
        return (self.now_ns - self.origin_ns) / 1e9

    def forget(self, camera: str) -> None:
        self.wild_stamps.pop(camera, None)
        self.wild_by_s.pop(camera, None)
        self._since_rewind.pop(camera, None)

    def is_leftover(self, report: CameraReport, arrival_ns: int) -> bool:
        """Whether it was on its way when the clock of arrivals went back, as a looped bag's."""
        if self._arrival_ns - arrival_ns > _REWOUND_NS:
            self._rewound_by_ns, self._since_rewind = self._arrival_ns - arrival_ns, Counter()
        self._arrival_ns = arrival_ns
        self._since_rewind[report.camera] += 1
        ahead_ns = report.stamp_ns + self.usual_delay_ns - arrival_ns
        return (
            self._since_rewind[report.camera] <= _IN_FLIGHT
            and abs(ahead_ns - self._rewound_by_ns) < self._rewound_by_ns / 2
        )

    def advance(
        self, moment: ReportSet, offsets_s: Mapping[str, float]
    ) -> tuple[list[float], bool]:
        """Each report's time in seconds, and whether time has started anew, as a looped bag's."""
        clocks = {name: self._clocks[name] for name in moment.live if name in self._clocks}
        arrivals = list(zip(moment.reports, moment.arrivals_ns, strict=True))
        for report, at_ns in arrivals:
            clocks[report.camera] = self._read(report, at_ns, offsets_s.get(report.camera, 0))
        self._clocks = clocks
        # What was usual breaks a tie, so that one of two cameras can't outvote the other.
        delays = [clock.delay_ns for clock in clocks.values()]
        self.usual_delay_ns = median_low([*delays, *[self.usual_delay_ns] * (1 - len(delays) % 2)])
        stamps = [self._counted(report.camera, at_ns) for report, at_ns in arrivals]

        newest = max(stamps, default=moment.closed_ns - self.usual_delay_ns)
        # One camera's step back is its own fault. Time goes back when all of them do.
        reached = max((clock.counted_ns for clock in clocks.values()), default=newest)
        restarted = (
            not self._started
            or reached < self._reached_ns - _REWOUND_NS
            or not -WILD_NS <= max(newest, reached) - self.now_ns <= _SKIPPED_NS
        )
        if restarted:
            self.origin_ns = self.now_ns = newest
        else:
            self.now_ns = max(self.now_ns + 1, newest)  # Two lists never share a stamp.
        self._reached_ns = reached if restarted else max(reached, self._reached_ns)
        self._started = True
        return [(stamp - self.origin_ns) / 1e9 for stamp in stamps], restarted

    def _read(self, report: CameraReport, arrival_ns: int, learnt_s: float) -> _Clock:
        correction_ns = round((report.geometry.clock_offset_s + learnt_s) * 1e9)
        ahead_ns = report.stamp_ns + min(correction_ns, 0) - arrival_ns
        before = self._clocks.get(report.camera)
        leap_ns = ahead_ns - before.ahead_ns if before else 0
        return _Clock(arrival_ns - report.stamp_ns - correction_ns, ahead_ns, leap_ns)

    def _counted(self, camera: str, arrival_ns: int) -> int:
        """The time at which the camera's report counts."""
        clock, usual = self._clocks[camera], self.usual_delay_ns
        # A camera may well be quicker than the others, but not quicker than light.
        ahead_ns = min(clock.ahead_ns, -clock.delay_ns) + (0 if 0 <= usual <= WILD_NS else usual)
        wild = clock.delay_ns != usual and (
            abs(clock.delay_ns - usual) > WILD_NS
            or ahead_ns > _AHEAD_NS
            or min(ahead_ns, clock.leap_ns) > _LEAP_NS
        )
        if wild:
            self.wild_by_s[camera] = (usual - clock.delay_ns) / 1e9
            self.wild_stamps[camera] += 1
        clock.counted_ns = arrival_ns - (usual if wild else clock.delay_ns)
        return clock.counted_ns
