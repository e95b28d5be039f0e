"""How regularly each camera has reported."""

from dataclasses import dataclass

from reid_ros.core.report import CameraReport


@dataclass
class CameraLog:
    images: int = 0
    boxes: int = 0
    first_stamp_ns: int = 0
    last_stamp_ns: int = 0
    longest_gap_ns: int = 0
    delays_ns: int = 0
    calibration: str = "none"

    def add(self, report: CameraReport, arrival_ns: int) -> None:
        if self.images:
            self.longest_gap_ns = max(self.longest_gap_ns, report.stamp_ns - self.last_stamp_ns)
        else:
            self.first_stamp_ns = report.stamp_ns
        self.last_stamp_ns = report.stamp_ns
        self.images += 1
        self.boxes += len(report.detections)
        geometry = report.geometry
        self.delays_ns += arrival_ns - report.stamp_ns - round(geometry.clock_offset_s * 1e9)
        if geometry.calibrated:
            self.calibration = geometry.calibration

    def summary(self) -> dict[str, float | str]:
        seconds = (self.last_stamp_ns - self.first_stamp_ns) / 1e9
        return {
            "images": self.images,
            "boxes": self.boxes,
            "first_stamp_ns": self.first_stamp_ns,
            "last_stamp_ns": self.last_stamp_ns,
            "rate_hz": round((self.images - 1) / seconds, 2) if seconds > 0 else 0.0,
            "delay_ms": round(self.delays_ns / self.images / 1e6, 1),
            "longest_gap_s": round(self.longest_gap_ns / 1e9, 3),
            "calibration": self.calibration,
        }
