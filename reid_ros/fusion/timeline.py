"""Puts reports on one time axis, whatever their cameras' clocks say."""

import logging
from collections.abc import Mapping
from statistics import median_low

from reid_ros.fusion.synchronizer import ReportSet

_WILD_NS = 5_000_000_000
_log = logging.getLogger(__name__)


class Timeline:
    def __init__(self) -> None:
        self.now_ns = 0
        """The time of the latest moment."""
        self.origin_ns = 0
        self._warned: set[str] = set()
        self._delays_ns: dict[str, int] = {}
        self._usual_ns = 0
        self._started = False

    @property
    def now_s(self) -> float:
        return (self.now_ns - self.origin_ns) / 1e9

    def advance(
        self, moment: ReportSet, offsets_s: Mapping[str, float]
    ) -> tuple[list[float], bool]:
        """Each report's time in seconds, and whether time has started anew, as a looped bag's."""
        arrivals = dict(zip([r.camera for r in moment.reports], moment.arrivals_ns, strict=True))
        delays = {name: self._delays_ns[name] for name in moment.live if name in self._delays_ns}
        for report in moment.reports:
            offset_s = report.geometry.clock_offset_s + offsets_s.get(report.camera, 0)
            stamp = report.stamp_ns + round(offset_s * 1e9)
            delays[report.camera] = arrivals[report.camera] - stamp
        # What was usual breaks a tie, so that one of two cameras can't outvote the other.
        usual = median_low([*delays.values(), *[self._usual_ns] * (1 - len(delays) % 2)])
        self._delays_ns, self._usual_ns = delays, usual
        wild = {name for name, delay in delays.items() if abs(delay - usual) > _WILD_NS}
        for name in sorted(wild - self._warned):
            self._warned.add(name)
            _log.warning(
                "%s: its stamps are %+.0f s from the other cameras', so its reports count at "
                "their arrival. Synchronize its clock.",
                name,
                (usual - delays[name]) / 1e9,
            )
        stamps = [at - (usual if name in wild else delays[name]) for name, at in arrivals.items()]

        newest = max(stamps, default=moment.closed_ns - usual)
        restarted = not self._started or newest < self.now_ns - _WILD_NS
        if restarted:
            self.origin_ns = self.now_ns = newest
            self._started = True
        else:
            self.now_ns = max(self.now_ns + 1, newest)  # Two lists never share a stamp.
        return [(stamp - self.origin_ns) / 1e9 for stamp in stamps], restarted
