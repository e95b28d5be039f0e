"""How regularly each camera has reported."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from reid_ros.core.report import CameraReport
from reid_ros.troubles import Trouble

# A silence counts from this many seconds, and this many of the camera's periods.
_SILENT_S, _SILENT_PERIODS = 2.0, 4
# A CSV has no rows while the road is empty, so there only a silence of this share counts.
_SILENT_SHARE = 0.5


@dataclass
class CameraLog:
    images: int = 0
    boxes: int = 0
    first_stamp_ns: int = 0
    last_stamp_ns: int = 0
    first_arrival_ns: int = 0
    last_arrival_ns: int = 0
    longest_gap_ns: int = 0
    delays_ns: int = 0
    calibration: str = "none"

    def add(self, report: CameraReport, arrival_ns: int) -> None:
        if self.images:
            self.longest_gap_ns = max(self.longest_gap_ns, report.stamp_ns - self.last_stamp_ns)
        else:
            self.first_stamp_ns, self.first_arrival_ns = report.stamp_ns, arrival_ns
        self.last_stamp_ns, self.last_arrival_ns = report.stamp_ns, arrival_ns
        self.images += 1
        self.boxes += len(report.detections)
        geometry = report.geometry
        self.delays_ns += arrival_ns - report.stamp_ns - round(geometry.clock_offset_s * 1e9)
        if geometry.calibrated:
            self.calibration = geometry.calibration

    @property
    def rate_hz(self) -> float:
        seconds = (self.last_stamp_ns - self.first_stamp_ns) / 1e9
        return (self.images - 1) / seconds if seconds > 0 else 0.0

    def summary(self) -> dict[str, float | str]:
        return {
            "images": self.images,
            "boxes": self.boxes,
            "first_stamp_ns": self.first_stamp_ns,
            "last_stamp_ns": self.last_stamp_ns,
            "rate_hz": round(self.rate_hz, 2),
            "delay_ms": round(self.delays_ns / self.images / 1e6, 1),
            "longest_gap_s": round(self.longest_gap_ns / 1e9, 3),
            "calibration": self.calibration,
        }


def log_troubles(
    logs: Mapping[str, CameraLog], expected: Collection[str], omits_empty: bool = False
) -> Iterator[Trouble]:
    """The cameras that were missing from all of a finished run, or from a part."""
    for camera in sorted({*expected} - logs.keys()):
        yield Trouble("None of its images was used.", camera)
    start_ns = min((log.first_arrival_ns for log in logs.values()), default=0)
    end_ns = max((log.last_arrival_ns for log in logs.values()), default=0)
    for camera, log in sorted(logs.items()):
        least_s = max(_SILENT_S, _SILENT_PERIODS / (log.rate_hz or _SILENT_PERIODS))
        least_s = max(least_s, omits_empty * _SILENT_SHARE * (end_ns - start_ns) / 1e9)
        for silent_ns, text in (
            (log.first_arrival_ns - start_ns, "It started {:.0f} s after the run did."),
            (log.longest_gap_ns * (not omits_empty), "It was silent for {:.0f} s."),
            (end_ns - log.last_arrival_ns, "It stopped {:.0f} s before the run did."),
        ):
            if silent_ns / 1e9 > least_s:
                advice = "Meanwhile the list lacks what only it sees. Check its clock and its link."
                yield Trouble(f"{text.format(silent_ns / 1e9)} {advice}", camera)
        if not log.boxes:
            yield Trouble("It saw no road user. Is its picture black, or its road empty?", camera)
