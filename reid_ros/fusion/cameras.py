"""Numbers the cameras, their runs and their vehicles. A departed camera's number is used again."""

from collections.abc import Sequence
from itertools import count

from reid_ros.core.report import CameraReport
from reid_ros.fusion.tracking.measurements import Source


class CameraNumbers:
    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.size = 0
        """No number has ever been as high."""
        self._runs: dict[str, tuple[int, int]] = {}
        """Each camera's latest run: its own id for it, and our number."""
        self._carriers: dict[str, str] = {}
        self._carrier_numbers: dict[str, int] = {}
        self._next = count(1)

    def sources(
        self, reports: Sequence[CameraReport], times_s: Sequence[float], live: Sequence[str]
    ) -> list[Source]:
        for report in reports:
            name = report.camera
            if name not in self.numbers:
                taken = set(self.numbers.values())
                self.numbers[name] = next(number for number in count() if number not in taken)
                self.size = max(self.size, self.numbers[name] + 1)
            if name not in self._runs or self._runs[name][0] != report.run_id:
                self._runs[name] = report.run_id, next(self._next)
            self._carriers[name] = report.geometry.carrier if report.geometry.calibrated else ""
        # One of a vehicle's cameras says where it is.
        placers = {self._carriers[name]: name for name in live if self._carriers.get(name)}
        carriers = {
            name: self._carrier_numbers.get(carrier)
            or self._carrier_numbers.setdefault(carrier, next(self._next))
            for carrier, name in placers.items()
        }
        return [
            Source(r, self.numbers[r.camera], self._runs[r.camera][1], t, carriers.get(r.camera, 0))
            for r, t in zip(reports, times_s, strict=True)
        ]

    def remove(self, name: str) -> int:
        del self._runs[name]
        if (carrier := self._carriers.pop(name)) not in self._carriers.values():
            self._carrier_numbers.pop(carrier, None)
        return self.numbers.pop(name)
