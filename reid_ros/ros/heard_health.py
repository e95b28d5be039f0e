"""Turns what the nodes say on /diagnostics into a summary's fields."""

from collections import defaultdict
from typing import Any

from reid_ros.cameras.message_fields import Message
from reid_ros.ros.status import STAGE


class HeardHealth:
    """The latest of each value counts."""

    def __init__(self) -> None:
        self._nodes: dict[str, str] = {}
        self._cameras = defaultdict[str, dict[str, str]](dict)

    def add(self, diagnostics: Message) -> None:
        for status in diagnostics.status:
            own = status.name.endswith(": node")
            values = self._nodes if own else self._cameras[status.hardware_id]
            values |= {value.key: value.value for value in status.values}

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
