"""Keeps count of what becomes of each camera's frames, and says what is wrong."""

from collections import Counter
from dataclasses import dataclass, field, replace

from reid_ros.core.report import CameraReport
from reid_ros.fusion.synchronization.timeline import WILD_NS
from reid_ros.ros.status import Status, Trend, flow
from reid_ros.troubles import Level, Trouble

_SILENT_S = 2.0
_MOST_NOTES = 20


@dataclass
class CameraWatch:
    """Times in seconds are the machine's steady clock."""

    camera: str
    topic: str
    heard_s: float
    heard_ns: int
    """The same moment by the node's clock."""
    published: bool = True
    """Whether the topic is still on the graph."""
    counts: Counter[str] = field(default_factory=Counter)
    """Frames `received`, `lost` in DDS, `dropped` for lack of time, `corrupt`, `unstamped`,
    `frozen` at the stamp before, or `astray` from the node's clock; and `reports`, with the sum
    of their `delay_ns`."""
    fault: str = ""
    """Why its stream gives no pictures, if it has one."""
    _corruption: str = ""
    _notes: list[str] = field(default_factory=list)
    _calibration: str = ""
    _gap_s: float = 0.0
    _stamp_ns: int = 0
    _astray_s: float = 0.0

    def __post_init__(self) -> None:
        self._trend = Trend(self.heard_s)

    def receive(self, stamp_ns: int, arrival_ns: int, now_s: float) -> None:
        if self.counts["received"]:
            self._gap_s = min(now_s - self.heard_s, 2 * self._gap_s + _SILENT_S)
        self.counts["received"] += 1
        if not stamp_ns:
            self.counts["unstamped"] += 1
        elif stamp_ns == self._stamp_ns:
            self.counts["frozen"] += 1
        elif abs(stamp_ns - arrival_ns) > WILD_NS:
            self.counts["astray"] += 1
            self._astray_s = (stamp_ns - arrival_ns) / 1e9
        self.heard_s, self.heard_ns, self._stamp_ns = now_s, arrival_ns, stamp_ns

    def note(self, text: str) -> None:
        if text not in self._notes and len(self._notes) < _MOST_NOTES:
            self._notes.append(text)

    def note_corrupt(self, cause: str, count: int = 1) -> None:
        self.counts["corrupt"] += count
        self._corruption = cause

    def report(self, report: CameraReport, now_ns: int) -> None:
        self.counts.update(reports=1, delay_ns=now_ns - report.stamp_ns)
        self._calibration = report.geometry.calibration

    def status(self, now_s: float, now_ns: int, device: str) -> Status:
        rates, status = self._trend.per_second(self.counts, now_s), Status(self.camera)
        status.notes += self._notes
        status.values = {
            "topic": self.topic,
            "input_rate_hz": round(rates["received"], 1),
            **flow(rates),
            **{key: self.counts[key] for key in ("received", "dropped", "lost", "corrupt")},
            "calibration": self._calibration,
        }
        # While a bag is paused or slowed, no frame is missing.
        silent_s = min(now_s - self.heard_s, abs(now_ns - self.heard_ns) / 1e9)
        if not self.published:
            status.errors.append(f"Nobody publishes {self.topic} any more. Restart its driver.")
        elif silent_s > max(_SILENT_S, 3 * self._gap_s):
            status.errors.append(
                f"Nothing has come on {self.topic} for {silent_s:.0f} s. "
                + (self.fault or "Check the camera, its driver and its link.")
            )
        if rates["corrupt"]:
            problems = status.warnings if rates["reports"] else status.errors
            problems.append(f"Skipping frames that can't be read: {self._corruption.rstrip('.')}.")
        if rates["dropped"]:
            status.warnings.append(
                f"Dropping {rates['dropped']:.1f} of {rates['received']:.1f} frames a second, "
                f"since the {device} can't keep up. Lower the cameras' rate, spread them over "
                "machines, use a GPU, or fit a smaller detector with `reid adapt --pixels`."
            )
        if rates["lost"]:
            status.warnings.append(
                f"DDS loses {rates['lost']:.1f} frames a second. Check this machine's load. If "
                "they are raw, publish them compressed or reliably, or start the driver with "
                "FASTRTPS_DEFAULT_PROFILES_FILE set to reid_ros's config/fastdds_camera.xml."
            )
        if rates["unstamped"]:
            status.warnings.append(
                "Its stamps are zero, so frames count at their arrival. Let the driver stamp them."
            )
        if rates["frozen"]:
            status.warnings.append("Its stamps repeat. Check the driver's clock.")
        if rates["astray"]:
            status.warnings.append(
                f"Its stamps are {self._astray_s:+.0f} s from this node's clock. Synchronize the "
                "clocks, or for a bag set use_sim_time:=true."
            )
        return status


def summary(cameras: list[Status], pattern: str, loading: bool, skipped: list[Trouble]) -> Status:
    """The node's own status. `skipped` says why each topic that looks like a camera is none."""
    working = [status for status in cameras if not status.errors]
    status = Status(values={"cameras": len(cameras), "working_cameras": len(working)})
    for trouble in skipped:
        status.add(trouble if cameras or loading else replace(trouble, level=Level.ERROR))
    if loading:
        status.warnings.append("Loading the models. The first time takes a minute or two.")
    elif not cameras and not skipped:
        status.errors.append(
            f"No camera topic matches '{pattern}'. Is a camera running, or with detect:=false a "
            "detector, with the same ROS_DOMAIN_ID?"
        )
    elif cameras and not working:
        status.errors.append(f"No camera works. {cameras[0].camera}: {cameras[0].errors[0]}")
    return status
