"""Decides which reports fusion takes in, and keeps count for each camera."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.cameras.topics import matches
from reid_ros.core.limits import MAX_CAMERAS
from reid_ros.core.report import CameraReport
from reid_ros.fusion.synchronization.validity import invalidity
from reid_ros.settings import FusionSettings

OTHERS = "other cameras"
"""Stands for all whose reports are refused once there is no room for more names."""
_REMEMBERED_NS = 600 * 10**9
# A link that has stalled delivers what it held back all at once.
_BURST_S = 2.0
_BOXES_PER_REPORT = 100
_FLOOD = "it sends more than fusion.max_rate_hz allows"


@dataclass
class Sender:
    heard_ns: int
    counts: Counter[str] = field(default_factory=Counter)
    """Its `reports` taken in, the sum of their `delay_ns`, those `refused`, those `lost` on the
    way, and the `clashes` in which a run that had been replaced spoke again."""
    refusal: str = ""
    """The latest one's cause."""
    geometry: CameraGeometry | None = None
    """Of the latest report that was taken in, as are the run and the sequence number."""
    run_id: int | None = None
    sequence: int = 0
    former_run_id: int | None = None
    debt_s: float = 0.0
    """How far it is ahead of the highest rate."""

    def debt_at(self, now_ns: int) -> float:
        return max(self.debt_s - abs(now_ns - self.heard_ns) / 1e9, 0)


@lru_cache(maxsize=4 * MAX_CAMERAS)
def _allows(pattern: str, camera: str) -> bool:
    return matches(camera, pattern) or matches(f"/{camera}", pattern)


class Admission:
    """`misfit` says what else is wrong with a valid report, if anything is."""

    def __init__(
        self, settings: FusionSettings, misfit: Callable[[CameraReport], str | None] | None = None
    ) -> None:
        self.settings = settings
        self.senders: dict[str, Sender] = {}
        self._misfit = misfit

    def allows(self, camera: str) -> bool:
        return _allows(self.settings.allowed_cameras, camera)

    def objection(self, camera: str, arrival_ns: int) -> str | None:
        """Why any report of that camera would be refused now, if it would."""
        if not self.allows(camera):
            return "it is not among fusion.allowed_cameras"
        sender = self.senders.get(camera)
        if not (sender and sender.geometry) and self._admitted() >= MAX_CAMERAS:
            return f"there are {MAX_CAMERAS} cameras already"
        return _FLOOD if sender and sender.debt_at(arrival_ns) > _BURST_S else None

    def fault(self, report: CameraReport, arrival_ns: int) -> str | None:
        """Why the report must be refused, if it must."""
        return (
            self.objection(report.camera, arrival_ns)
            or invalidity(report)
            or (self._misfit(report) if self._misfit else None)
        )

    def accept(self, report: CameraReport, arrival_ns: int) -> None:
        sender = self.senders.setdefault(report.camera, Sender(arrival_ns))
        self._hear(sender, arrival_ns, max(1, len(report.detections) / _BOXES_PER_REPORT))
        if sender.run_id == report.run_id:
            sender.counts["lost"] += max(report.sequence - sender.sequence - 1, 0)
        else:
            sender.counts["clashes"] += report.run_id == sender.former_run_id
            sender.former_run_id, sender.run_id = sender.run_id, report.run_id
        sender.geometry, sender.sequence = report.geometry, report.sequence
        sender.counts["reports"] += 1
        sender.counts["delay_ns"] += arrival_ns - report.stamp_ns

    def refuse(self, camera: str, cause: str, arrival_ns: int) -> None:
        # Refused names have room of their own, so that they can't keep a real camera out.
        if camera not in self.senders and len(self.senders) - self._admitted() >= MAX_CAMERAS:
            camera = OTHERS
        sender = self.senders.setdefault(camera, Sender(arrival_ns))
        self._hear(sender, arrival_ns, cost=0 if cause == _FLOOD else 1)
        sender.refusal = cause
        sender.counts["refused"] += 1

    def expire(self, now_ns: int) -> dict[str, Sender]:
        """Forgets and returns those that have long been silent, such as cars that drove by."""
        return {
            name: self.senders.pop(name)
            for name, sender in list(self.senders.items())
            if abs(now_ns - sender.heard_ns) > _REMEMBERED_NS
        }

    def make_room(self, now_ns: int, silence_ns: int) -> None:
        """Near the limit, forgets the vehicles' cameras that have been silent for this long."""
        for name, sender in (
            list(self.senders.items()) if len(self.senders) > MAX_CAMERAS / 2 else ()
        ):
            if (
                sender.geometry
                and sender.geometry.carrier
                and abs(now_ns - sender.heard_ns) > silence_ns
            ):
                del self.senders[name]

    def _admitted(self) -> int:
        return sum(sender.geometry is not None for sender in self.senders.values())

    def _hear(self, sender: Sender, arrival_ns: int, cost: float) -> None:
        debt_s = sender.debt_at(arrival_ns) + cost / self.settings.max_rate_hz
        sender.debt_s, sender.heard_ns = min(debt_s, 2 * _BURST_S), arrival_ns
