"""Turns what the nodes say on /diagnostics into a summary's fields."""

from collections import Counter, defaultdict
from typing import Any

from reid_ros.cameras.message_fields import Message
from reid_ros.ros.diagnostics import LASTING, status_of
from reid_ros.ros.status import STAGE
from reid_ros.troubles import Persistence, Trouble


class HeardHealth:
    """Of the nodes in `namespace`. The latest of each value counts, and each trouble that lasts."""

    def __init__(self, namespace: str) -> None:
        self.started = False
        """Until it is set, troubles are those of starting up, and don't count."""
        self._prefix = namespace.rstrip("/") + "/"
        self._nodes: dict[str, Any] = {}
        self._cameras = defaultdict[str, dict[str, Any]](dict)
        self._persistence = defaultdict[str, Persistence](lambda: Persistence(LASTING))
        self._lasting: dict[tuple[str, str], Trouble] = {}
        self._present: dict[str, list[Trouble]] = {}
        self._looks: Counter[str] = Counter()

    def add(self, diagnostics: Message) -> None:
        if not (diagnostics.status and diagnostics.status[0].name.startswith(self._prefix)):
            return
        statuses = list(map(status_of, diagnostics.status))
        for status in statuses:
            (self._cameras[status.camera] if status.camera else self._nodes).update(status.values)
        if self.started:
            node = diagnostics.status[0].name
            self._looks[node] += 1
            self._present[node] = [trouble for status in statuses for trouble in status.troubles()]
            lasting = self._persistence[node].lasting(self._present[node])
            self._lasting |= {trouble.key: trouble for trouble in lasting}

    def troubles(self) -> list[Trouble]:
        """In a run that is too short for any to last, those that stood for most of it count."""
        standing = {
            trouble.key: trouble
            for node, present in self._present.items()
            for trouble in present
            if 2 * self._persistence[node].ages[trouble.key] > self._looks[node]
        }
        return list((self._lasting | standing).values())

    def details(self) -> dict[str, Any]:
        cameras = {
            name: {
                "shift_m": [float(said["east_offset_m"]), float(said["north_offset_m"])],
                "turn_deg": float(said["turn_offset_deg"]),
                "clock_offset_s": float(said["clock_offset_s"]),
                "agreement": float(said["agreement"]),
            }
            for name, said in self._cameras.items()
            if "agreement" in said
        }
        stages = {
            key.removeprefix(STAGE): float(value)
            for key, value in self._nodes.items()
            if key.startswith(STAGE)
        }
        return {"counts": {}, "cameras": cameras, "ms_per_image": stages}
