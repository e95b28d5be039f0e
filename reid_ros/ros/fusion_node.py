"""The fusion node: every camera's reports in, the merged list out."""

import time

from reid_ros.cameras.message_fields import Message
from reid_ros.fusion.fusion import Fusion
from reid_ros.models.bundle import load_models
from reid_ros.models.runtime import choose_device
from reid_ros.msg import MergedVehicleArray
from reid_ros.ros.graph import REPORTS, Subscriptions, every, topic_types
from reid_ros.ros.moment_message import moment_to_message
from reid_ros.ros.parameters import ConfiguredNode
from reid_ros.ros.report_message import BadReportError, report_from_message
from reid_ros.ros.spin import spin


class FusionNode(ConfiguredNode):
    def __init__(self) -> None:
        super().__init__("fusion", {"frame": "map", "models": ""}, settings=True)
        models, device = load_models(self.path("models")), choose_device(self.settings.device)
        # Ids start at the time in microseconds, so that a restarted node reuses none.
        self._fusion = Fusion(self.settings.fusion, models, device, time.time_ns() // 1000)
        self._publisher = self.create_publisher(MergedVehicleArray, "vehicles", 10)
        self._following = Subscriptions(self)
        every(self, 0.25, self._discover)
        every(self, 0.02, self._advance)

    def _discover(self) -> None:
        prefix = self.get_namespace().rstrip("/") + "/"
        for topic, kind in topic_types(self).items():
            if kind == REPORTS and topic.startswith(prefix):
                # A report that is sent again would come too late to be of use.
                self._following.follow(topic, kind, self._on_report, depth=10, lossy=True)

    def _on_report(self, topic: str, message: Message) -> None:
        try:
            report = report_from_message(message)
            if report.geometry.calibrated and message.header.frame_id != self.options["frame"]:
                raise BadReportError(
                    f"its map frame is '{message.header.frame_id}', not '{self.options['frame']}'"
                )
        except BadReportError as error:
            self.get_logger().warning(
                f"Refusing a report on {topic}: {error}.", throttle_duration_sec=5.0
            )
            return
        self._fusion.add(report, arrival_ns=self.now_ns())
        self._advance()

    def _advance(self) -> None:
        for moment in self._fusion.advance(self.now_ns()):
            self._publisher.publish(moment_to_message(moment, self.options["frame"]))


if __name__ == "__main__":
    spin(FusionNode)
