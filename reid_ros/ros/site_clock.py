"""The time of a node that follows /clock, which goes on when /clock doesn't."""

import time
from collections.abc import Callable

_PATIENCE_NS = 300_000_000
_COMPLAINT_NS = 2_000_000_000


class SiteClock:
    """A /clock that repeats its time is a paused bag, and time then stands."""

    def __init__(self, steady_ns: Callable[[], int] = time.monotonic_ns) -> None:
        self._steady_ns = steady_ns
        self._told_ns, self._heard_ns = time.time_ns(), steady_ns()

    def tell(self, now_ns: int) -> None:
        self._told_ns, self._heard_ns = now_ns, self._steady_ns()

    def now_ns(self) -> int:
        return self._told_ns + max(self._steady_ns() - self._heard_ns - _PATIENCE_NS, 0)

    def problems(self) -> list[str]:
        if self._steady_ns() - self._heard_ns < _COMPLAINT_NS:
            return []
        return [
            "use_sim_time is true, but nothing comes on /clock, so time runs on by itself. "
            "Play the bag with --clock, or set use_sim_time to false."
        ]
