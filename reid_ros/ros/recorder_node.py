"""The recorder node: writes the merged list to the files that `reid replay` writes."""

from pathlib import Path

from reid_ros.cameras.message_fields import Message
from reid_ros.msg import MergedVehicleArray
from reid_ros.recordings.results import ResultWriter, require_free
from reid_ros.ros.moment_message import moment_from_message
from reid_ros.ros.parameters import ConfiguredNode
from reid_ros.ros.spin import spin


class RecorderNode(ConfiguredNode):
    def __init__(self) -> None:
        super().__init__("recorder", {"out": "out"})
        folder = Path(self.options["out"])
        require_free(folder)
        self._writer = ResultWriter(folder)
        self.create_subscription(MergedVehicleArray, "vehicles", self._on_list, 100)

    def destroy_node(self) -> None:
        self._writer.close(complete=True, details={"counts": {}})
        super().destroy_node()

    def _on_list(self, message: Message) -> None:
        self._writer.write(moment_from_message(message))


if __name__ == "__main__":
    spin(RecorderNode)
