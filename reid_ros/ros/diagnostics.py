"""Publishes statuses on /diagnostics, and logs the problems that last."""

import re
from collections.abc import Iterable

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from reid_ros.ros.builder import header_message
from reid_ros.ros.interface import DIAGNOSTICS
from reid_ros.ros.status import Status

# In calls. A node that has just started always lacks something for a moment.
_LASTING, _REMINDER = 5, 300


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._name = node.get_fully_qualified_name()
        self._logger = node.get_logger()
        self._publisher = node.create_publisher(DiagnosticArray, DIAGNOSTICS.name, 10)
        self._ages: dict[str, int] = {}
        self._published_ns = 0

    def publish(self, statuses: list[Status], now_ns: int) -> None:
        self._publisher.publish(
            DiagnosticArray(
                header=header_message(now_ns, ""), status=[self._message(s) for s in statuses]
            )
        )
        # While a bag's time stands, it is no news that nothing comes out.
        paused, self._published_ns = now_ns == self._published_ns, now_ns
        self._log(
            f"{status.camera}: {problem}" if status.camera else problem
            for status in statuses
            for problem in (status.warnings if paused else status.errors + status.warnings)
        )

    def _message(self, status: Status) -> DiagnosticStatus:
        level = DiagnosticStatus.WARN if status.warnings else DiagnosticStatus.OK
        return DiagnosticStatus(
            level=DiagnosticStatus.ERROR if status.errors else level,
            name=f"{self._name}: {status.camera or 'node'}",
            hardware_id=status.camera or self._name,
            message=" ".join(status.errors + status.warnings) or "OK",
            values=[KeyValue(key=key, value=str(value)) for key, value in status.values.items()],
        )

    def _log(self, problems: Iterable[str]) -> None:
        # A problem is the same one while only its figures change.
        current = {re.sub(r"(?<= )[-+]?\d[\d.]*", "", problem): problem for problem in problems}
        self._ages = {key: self._ages.get(key, 0) + 1 for key in current}
        for key, age in self._ages.items():
            if age % _REMINDER == _LASTING:
                self._logger.warning(current[key])
