"""Publishes statuses on /diagnostics, and logs the problems that last."""

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from reid_ros.ros.builder import header_message
from reid_ros.ros.interface import DIAGNOSTICS
from reid_ros.ros.status import Status
from reid_ros.troubles import Level, Persistence, Trouble

# In calls. A node that has just started always lacks something for a moment.
LASTING, _REMINDER = 5, 300
_LEVELS = {level.name.lower(): level for level in Level}


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._name = node.get_fully_qualified_name()
        self._logger = node.get_logger()
        self._publisher = node.create_publisher(DiagnosticArray, DIAGNOSTICS.name, 10)
        self._persistence = Persistence(LASTING)
        self._published_ns = 0

    def publish(self, statuses: list[Status], now_ns: int) -> None:
        self._publisher.publish(
            DiagnosticArray(
                header=header_message(now_ns, ""), status=[self._message(s) for s in statuses]
            )
        )
        # While a bag's time stands, it is no news that nothing comes out.
        paused, self._published_ns = now_ns == self._published_ns, now_ns
        present = (trouble for status in statuses for trouble in status.troubles())
        for trouble in self._persistence.lasting(
            each for each in present if each.level < Level.ERROR or not paused
        ):
            age = self._persistence.ages[trouble.key]
            if trouble.level > Level.NOTE and age % _REMINDER == LASTING:
                self._logger.warning(str(trouble))
            elif age == LASTING:
                self._logger.info(str(trouble))

    def _message(self, status: Status) -> DiagnosticStatus:
        level = DiagnosticStatus.WARN if status.warnings else DiagnosticStatus.OK
        # The message runs them together, so each also stands alone among the values.
        troubles = {
            f"{trouble.level.name.lower()}.{number}": trouble.text
            for number, trouble in enumerate(status.troubles(), 1)
        }
        values = (status.values | troubles).items()
        return DiagnosticStatus(
            level=DiagnosticStatus.ERROR if status.errors else level,
            name=f"{self._name}: {status.camera or 'node'}",
            hardware_id=status.camera or self._name,
            message=" ".join(status.errors + status.warnings) or "OK",
            values=[KeyValue(key=key, value=str(value)) for key, value in values],
        )


def status_of(message: DiagnosticStatus) -> Status:
    """One of ours, read back. Its values are text."""
    status = Status("" if message.name == f"{message.hardware_id}: node" else message.hardware_id)
    for pair in message.values:
        if level := _LEVELS.get(pair.key.partition(".")[0]):
            status.add(Trouble(pair.value, level=level))
        else:
            status.values[pair.key] = pair.value
    return status
