"""Groups reports with message_filters, which waits until every camera has one."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

from reid_ros.cameras.message_fields import Message
from reid_ros.core.report import CameraReport
from reid_ros.errors import InputError

_QUEUE = 10


@dataclass(frozen=True)
class _Stamped:
    header: Message
    report: CameraReport


def require_message_filters() -> None:
    if not find_spec("message_filters"):
        raise InputError(
            "sync:=complete_sets needs the ROS package message_filters, which is not installed. "
            "Install ros-$ROS_DISTRO-message-filters, or leave sync out."
        )


class CompleteSets:
    """A camera belongs to the set from its first report on."""

    def __init__(self, slop_s: float, on_set: Callable[[list[CameraReport]], None]) -> None:
        require_message_filters()
        self._slop_s, self._on_set = slop_s, on_set
        self._inputs: dict[str, Any] = {}
        self._stamps_ns: dict[str, int] = {}
        self._unused = 0

    def add(self, report: CameraReport, header: Message) -> None:
        before_ns = self._stamps_ns.get(report.camera)
        self._stamps_ns[report.camera] = report.stamp_ns
        # Its queues keep the highest stamps, so after a step back they would take nothing in.
        if before_ns is None or report.stamp_ns < before_ns:
            self._connect()
        self._unused += 1
        self._inputs[report.camera].signalMessage(_Stamped(header, report))

    def problems(self) -> list[str]:
        if self._unused <= _QUEUE * len(self._inputs):
            return []
        last = min(self._stamps_ns, key=self._stamps_ns.__getitem__)
        return [
            f"No complete set: {last} has no report within slop_s of the others'. "
            "Mend that camera, raise slop_s, or leave sync out."
        ]

    def _connect(self) -> None:
        from message_filters import ApproximateTimeSynchronizer, SimpleFilter

        self._inputs = {camera: SimpleFilter() for camera in self._stamps_ns}
        filters = list(self._inputs.values())
        ApproximateTimeSynchronizer(filters, _QUEUE, self._slop_s).registerCallback(self._complete)

    def _complete(self, *members: _Stamped) -> None:
        self._unused = 0
        self._on_set([member.report for member in members])
