"""Whether a camera's stamps give a possible frame rate, and its road users a possible speed."""

from collections import deque
from statistics import median

import numpy as np

from reid_ros.core.boxes import areas, centres
from reid_ros.core.report import CameraReport
from reid_ros.labels import CLASSES

_SHORTEST_PERIOD_NS = 2_000_000
_UNITS = (("frame numbers or seconds", 5), ("milliseconds", 3000), ("microseconds", np.inf))
# About the side of each class's box, and the speed that it can't pass.
_SIDES_M = np.array([(sum(kind.size_m[:2]) / 2 * kind.size_m[2]) ** 0.5 for kind in CLASSES])
_TOP_MPS = np.array([kind.top_speed_mps for kind in CLASSES])
# In a box's own sides. A shorter step may be the detector's jitter.
_MOVED = 0.15
_STEPS, _STEP_NS = 30, 90_000_000


class Pace:
    def __init__(self) -> None:
        self._gaps = self._span_ns = 0
        self._recent: deque[CameraReport] = deque(maxlen=16)
        self._speeds: deque[float] = deque(maxlen=_STEPS)
        """In top speeds."""

    def add(self, report: CameraReport) -> None:
        if self._recent and report.stamp_ns > self._recent[0].stamp_ns:
            self._gaps += 1
            self._span_ns += report.stamp_ns - self._recent[0].stamp_ns
        self._recent.appendleft(report)

    def sample(self) -> None:
        """Notes how fast the boxes have just crossed the image."""
        now = self._recent[0]
        before = next((r for r in self._recent if now.stamp_ns - r.stamp_ns > _STEP_NS), None)
        if before is None or now.geometry.carrier:
            return
        was, rows = np.nonzero(before.track_ids[:, None] == now.track_ids)
        boxes, labels = now.detections.boxes[rows], now.detections.labels[rows]
        steps = np.hypot(*(centres(boxes) - centres(before.detections.boxes[was])).T)
        steps /= np.sqrt(areas(boxes))
        speeds = steps * _SIDES_M[labels] * 1e9 / (now.stamp_ns - before.stamp_ns)
        self._speeds.extend((speeds / _TOP_MPS[labels])[steps > _MOVED].tolist())

    def fault(self) -> str | None:
        if self._span_ns < self._gaps * _SHORTEST_PERIOD_NS:
            period_ns = self._span_ns / self._gaps
            unit = next(name for name, most in _UNITS if period_ns < most)
            return (
                f"Its stamps can't be right. Its images would be {period_ns:.0f} ns apart, so "
                f"they seem to be {unit}. Give nanoseconds."
            )
        if len(self._speeds) == _STEPS and median(self._speeds) > 1:
            return (
                "Its stamps can't be right. Most of its road users would move faster than any "
                "can. Check the stamps' unit, and the frame rate that was given."
            )
        return None
