"""The recorder node: writes the merged list to the files that `reid replay` writes."""

from pathlib import Path

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.cameras.message_fields import Message
from reid_ros.messages.moment import moment_from_message
from reid_ros.messages.report import BadReportError, report_from_message
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.result_bag import ResultBag
from reid_ros.recordings.result_folder import BAG, BAG_FILES, require_free
from reid_ros.recordings.results import ResultWriter
from reid_ros.recordings.summary import trouble_fields
from reid_ros.ros.graph import message_class
from reid_ros.ros.heard_health import HeardHealth
from reid_ros.ros.interface import DIAGNOSTICS, LIST, REPORT
from reid_ros.ros.parameters import ConfiguredNode
from reid_ros.ros.spin import spin


class RecorderNode(ConfiguredNode):
    """With the `bag` that is played, the run is complete only once the clock has passed its end.

    With `reports`, it also keeps the reports on that bag's cameras.
    """

    def __init__(self) -> None:
        super().__init__("recorder", {"out": "out", "bag": "", "cameras": "", "reports": False})
        folder, played = Path(self.options["out"]), self.path("bag")
        extras = BAG_FILES if self.options["reports"] else ()
        require_free(folder, extras=extras)
        recording = Bag(played) if played else None
        self._end_ns = recording.span_ns()[1] if recording else 0
        origin = read_cameras_file(self.path("cameras")).origin
        self._writer = ResultWriter(folder, extras, origin)
        self._health = HeardHealth(self.get_namespace())
        self._bag = ResultBag(folder / BAG, "map") if extras else None
        if recording and extras:
            for topic in map(REPORT.of, recording.cameras):
                self.create_subscription(message_class(REPORT.kind), topic, self._on_report, 100)
        kind = message_class(DIAGNOSTICS.kind)
        self.create_subscription(kind, DIAGNOSTICS.name, self._health.add, 10)
        self.create_subscription(message_class(LIST.kind), LIST.name, self._on_list, 100)

    def destroy_node(self) -> None:
        if self._bag:
            self._bag.close()
        details = self._health.details() | trouble_fields(self._health.troubles())
        self._writer.close(self.now_ns() >= self._end_ns, details)
        super().destroy_node()

    def _on_report(self, message: Message) -> None:
        try:
            report = report_from_message(message)
        except BadReportError:
            return  # Fusion counts it.
        self._writer.add_report(report, self.now_ns())
        if self._bag:
            self._bag.frame = message.header.frame_id
            self._bag.add_report(report, self.now_ns())

    def _on_list(self, message: Message) -> None:
        moment = moment_from_message(message)
        self._health.started |= bool(moment.cameras)
        self._writer.write(moment)
        if self._bag:
            self._bag.frame = message.header.frame_id
            self._bag.write(moment)


if __name__ == "__main__":
    spin(RecorderNode)
