"""The fusion node: every camera's reports in, the merged list out."""

import time

from rclpy.serialization import deserialize_message

from reid_ros.cameras.map_frame import MAP, map_frame
from reid_ros.cameras.message_fields import Message
from reid_ros.core.limits import MAX_CAMERAS
from reid_ros.core.report import CameraReport
from reid_ros.errors import InputError, unknown_name
from reid_ros.fusion.fusion import Fusion
from reid_ros.fusion.moment import Moment
from reid_ros.messages.report import BadReportError, report_from_message
from reid_ros.models.bundle import load_models
from reid_ros.models.runtime import choose_device
from reid_ros.ros.builder import moment_to_message
from reid_ros.ros.complete_sets import CompleteSets
from reid_ros.ros.fusion_health import FusionHealth
from reid_ros.ros.graph import every, message_class, report_cameras, topic_types
from reid_ros.ros.interface import LIST, REPORT, SYNCHRONIZERS
from reid_ros.ros.managed_node import ManagedNode
from reid_ros.ros.spin import spin
from reid_ros.ros.status import Status, stage_values
from reid_ros.stage_times import StageTimes

_HEARTBEAT_S = 0.4
# Unpacking a larger one would hold the list up.
_MAX_REPORT_BYTES = 2**20


class FusionNode(ManagedNode):
    def __init__(self) -> None:
        super().__init__("fusion")
        if self.options["sync"] not in SYNCHRONIZERS:
            raise unknown_name("sync", self.options["sync"], list(SYNCHRONIZERS))
        if not 0 < self.options["slop_s"] < 60:
            raise InputError("fusion: slop_s must lie between 0 and 60.")
        self._listed_s = time.monotonic()
        every(self, 0.05, self._advance)
        self.autostart()

    def load(self) -> None:
        self._sets, self._frame = None, self.options["frame"]
        if self.options["sync"] == "complete_sets":
            self._sets = CompleteSets(self.options["slop_s"], self._on_set)
        models, device = load_models(self.path("models")), choose_device(self.settings.device)
        # Ids start at the time in microseconds, so that a restarted node reuses none.
        self._fusion = Fusion.of(self.settings.fusion, models, device, time.time_ns() // 1000)
        self._times, self._reports = StageTimes(), 0
        self._health = FusionHealth(self._fusion, time.monotonic())
        self._publisher = self.create_publisher(message_class(LIST.kind), LIST.name, 10)

    def unload(self) -> None:
        self.destroy_publisher(self._publisher)
        del self._fusion, self._health, self._sets

    def retune(self) -> None:
        if self.loaded:
            self._fusion.retune(self.settings.fusion)

    def discover(self) -> None:
        self._cameras = report_cameras(self, topic_types(self))
        # Twice the limit, so that those beyond it are refused by name.
        topics = sorted(self._cameras, key=self._precedence)[: 2 * MAX_CAMERAS]
        self.following.keep(topics)
        for topic in topics:
            # A report that is sent again would come too late to be of use.
            self.following.follow(topic, REPORT.kind, self._on_report, 10, lossy=True, raw=True)

    def statuses(self) -> list[Status]:
        topics = f"{self.get_namespace().rstrip('/')}/{REPORT.name}"
        statuses = self._health.statuses(self.now_ns(), time.monotonic(), topics)
        statuses[0].values |= stage_values(self._times, self._reports)
        if self._sets and (problems := self._sets.problems()):
            statuses[0].errors = problems
        return statuses

    def _precedence(self, topic: str) -> tuple[bool, bool]:
        allowed = self._fusion.admission.allows(self._cameras[topic])
        return not allowed, topic not in self.following

    def _on_report(self, topic: str, content: bytes) -> None:
        camera, now_ns = self._cameras[topic], self.now_ns()
        try:
            message = self._unpacked(camera, content, now_ns)
            report = report_from_message(message)
            if report.geometry.calibrated:
                self._require_frame(message.header.frame_id)
        except BadReportError as error:
            self._fusion.refuse(camera, str(error), now_ns)
            return
        self._reports += 1
        if not self._sets:
            self._fusion.add(report, now_ns)
            self._advance()
        elif self._fusion.admit(report, now_ns):
            self._sets.add(report, message.header)

    def _require_frame(self, frame: str) -> None:
        self._frame = map_frame(self.options["frame"], (self._frame or frame, frame))
        if frame != self._frame:
            raise BadReportError(f"its map frame is '{frame:.80}', not '{self._frame:.80}'")

    def _unpacked(self, camera: str, content: bytes, now_ns: int) -> Message:
        if cause := self._fusion.admission.objection(camera, now_ns):
            raise BadReportError(cause)
        if len(content) > _MAX_REPORT_BYTES:
            raise BadReportError(f"it is over {_MAX_REPORT_BYTES} bytes long")
        try:
            message = deserialize_message(content, message_class(REPORT.kind))
        except (RuntimeError, UnicodeError):
            raise BadReportError("it can't be unpacked: is its reid_ros this version?") from None
        # Otherwise whoever may write to one camera's topic could speak for any other.
        if message.camera != camera:
            raise BadReportError(f"it names the camera '{message.camera:.80}', unlike its topic")
        return message

    def _on_set(self, reports: list[CameraReport]) -> None:
        with self._times.of("fuse"):
            self._publish(self._fusion.add_set(reports, self.now_ns()))

    def _advance(self) -> None:
        if self.active:
            due = self.options["heartbeat"] and time.monotonic() - self._listed_s >= _HEARTBEAT_S
            with self._times.of("fuse"):
                self._publish(self._fusion.advance(self.now_ns(), heartbeat=due))

    def _publish(self, moments: list[Moment]) -> None:
        for moment in moments:
            self._listed_s = time.monotonic()
            self._publisher.publish(moment_to_message(moment, self._frame or MAP))


if __name__ == "__main__":
    spin(FusionNode)
