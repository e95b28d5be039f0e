"""When a stream's pictures were taken, on our steady clock."""

import math

# Well above the drift of one quartz against another.
_DRIFT = 5e-4


class StreamClock:
    """The packet that came quickest gives the offset, since the network can only add delay."""

    def __init__(self) -> None:
        self._offset_s, self._arrival_s = math.inf, 0.0

    def add(self, own_s: float, arrival_s: float) -> None:
        drifted_s = self._offset_s + _DRIFT * (arrival_s - self._arrival_s)
        self._offset_s, self._arrival_s = min(drifted_s, arrival_s - own_s), arrival_s

    def taken_s(self, own_s: float) -> float:
        return own_s + self._offset_s
