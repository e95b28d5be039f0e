"""Which nodes start, with which parameters. The launch file and `reid launch` both follow it."""

import json
import math
import re
import shutil
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.errors import InputError, unknown_name
from reid_ros.models.bundle import bundle_folder, load_models
from reid_ros.ros.complete_sets import require_message_filters
from reid_ros.ros.config_files import config_file
from reid_ros.ros.interface import ARGUMENTS, OPTIONS, SYNCHRONIZERS, TOPICS
from reid_ros.settings import read_settings

_BAD_INPUT = 2
# A run on a bag must end, even if one of its frames crashes a node.
_RESTARTS_WITH_A_BAG = 3
_ROLES = {
    "all": ["perception", "fusion", "viewer"],
    "perception": ["perception"],
    "fusion": ["fusion", "viewer"],
}


@dataclass(frozen=True)
class PlannedNode:
    executable: str
    name: str
    namespace: str
    parameters: dict[str, Any]
    restarts: float = 0
    """How often it is started again."""
    restart_after_s: float = 1.0
    final_status: int = _BAD_INPUT
    """It is not started again after this one."""
    essential: bool = True
    """Whether all nodes stop when it has ended for good."""
    package: str = "reid_ros"
    arguments: tuple[str, ...] = ()
    remappings: tuple[tuple[str, str], ...] = ()

    def after_exit(self, status: int, restarted: int) -> Literal["restart", "stop", "go on"]:
        """What the launch does when the node's process has ended."""
        if status != self.final_status and restarted < self.restarts:
            return "restart"
        return "stop" if self.essential else "go on"


def plan(given: Mapping[str, str]) -> list[PlannedNode]:
    """Checks all input first, so that a mistake is one message and not one from each node."""
    values = _checked(given)
    load_models(Path(values["models"]) if values["models"] else None)
    settings = read_settings(Path(values["config"]) if values["config"] else None).dotted()
    file = read_cameras_file(Path(values["cameras"]) if values["cameras"] else None)
    values["frame"] = file.frame if "frame" in file.model_fields_set else ""
    # A bag that waits for the detector would get lists in which no time has passed.
    values["heartbeat"] = not values["bag"] or bool(values["rate"])
    clock = {"use_sim_time": values["use_sim_time"] or bool(values["bag"])}
    offered = {
        name: settings | {key: values[key] for key in options} | clock
        for name, options in OPTIONS.items()
    }
    if values["viewer"]:
        offered["viewer"] = {"cameras": values["cameras"], "topics": values["topics"]} | clock
    nodes = {name: offered[name] for name in _ROLES[values["role"]] if name in offered}

    namespace, restarts = values["namespace"], _RESTARTS_WITH_A_BAG if values["bag"] else math.inf
    planned = [
        PlannedNode(f"{name}_node", _node_name(name, values), namespace, parameters, restarts)
        for name, parameters in nodes.items()
    ]
    if values["out"]:
        planned.append(_recorder(values, clock))
    if values["bag"]:
        planned.append(_player(values, [node.executable.removesuffix("_node") for node in planned]))
    if values["rviz"]:
        planned.append(_rviz(values, clock))
    return planned


def _checked(given: Mapping[str, str]) -> dict[str, Any]:
    """Every argument, with its default, and as what it stands for."""
    for name in given.keys() - ARGUMENTS.keys():
        raise unknown_name("launch argument", name, list(ARGUMENTS))
    values: dict[str, Any] = {}
    for name, (default, _) in ARGUMENTS.items():
        values[name] = text = given.get(name) or default
        if default in ("true", "false"):
            if text.lower() not in ("true", "false"):
                raise InputError(f"{name} must be true or false, not '{text}'.")
            values[name] = text.lower() == "true"
        elif text and name in ("config", "cameras", "models", "bag", "out"):
            path = Path(text).expanduser()
            values[name] = str((bundle_folder(path) if name == "models" else path).absolute())
    for name, choices in (("role", _ROLES), ("sync", SYNCHRONIZERS)):
        if values[name] not in choices:
            raise unknown_name(name, values[name], list(choices))
    if values["role"] == "perception" and not values["topics"]:
        raise InputError(
            "role:=perception needs topics:=PATTERN, such as topics:=/car1/*, "
            "or it would pull every other machine's video."
        )
    if values["sync"] == "complete_sets" and values["role"] != "perception":
        require_message_filters()
    namespace = "/" + values["namespace"].strip("/")
    if not re.fullmatch(r"(/[A-Za-z_]\w*)+", namespace, re.ASCII):
        raise InputError(f"namespace '{values['namespace']}' must be a ROS name, such as site_1.")
    return values | {
        "namespace": namespace,
        "topics": values["topics"] or "*",
        "slop_s": _positive(values["slop_s"], "slop_s must be a number above 0"),
        "rate": values["rate"] != "auto"
        and _positive(values["rate"], "rate must be auto or a number above 0"),
    }


def _positive(text: str, rule: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise InputError(f"{rule}, not '{text}'.")
    return number


def _node_name(kind: str, values: Mapping[str, Any]) -> str:
    """Each vehicle's perception needs a name of its own, or their services would clash."""
    words = re.findall("[A-Za-z0-9]+", values["topics"]) if values["role"] == "perception" else []
    return "_".join([kind, *words])[:100]


def _recorder(values: Mapping[str, Any], clock: dict[str, Any]) -> PlannedNode:
    from reid_ros.recordings.result_folder import require_free

    require_free(Path(values["out"]))
    parameters = {name: values[name] for name in ("out", "bag", "cameras")} | clock
    return PlannedNode("recorder_node", "recorder", values["namespace"], parameters)


def _player(values: Mapping[str, Any], listeners: list[str]) -> PlannedNode:
    from reid_ros.recordings.bag import Bag

    bag = Bag(Path(values["bag"]), topics=values["topics"])
    if "perception" in listeners:
        bag.require_cameras()
    parameters = {
        "bag": values["bag"],
        "topics": values["topics"],
        "detect": values["detect"],
        "rate": values["rate"] or 1.0,
        "paced": not values["rate"],
        "listeners": ",".join(listeners),
    }
    return PlannedNode("player_node", "player", values["namespace"], parameters)


def _rviz(values: Mapping[str, Any], clock: dict[str, Any]) -> PlannedNode:
    if not shutil.which("rviz2"):
        raise InputError(
            "rviz:=true needs rviz2, which is not on the PATH. Install ros-$ROS_DISTRO-rviz2 and "
            "source ROS's setup file, or open the layout on a machine that has it."
        )
    namespace, default = values["namespace"], ARGUMENTS["namespace"][0]
    shown = [topic.name for topic in TOPICS if topic.node == "viewer" and "<" not in topic.name]
    return PlannedNode(
        "rviz2",
        "rviz",
        namespace,
        clock,
        essential=False,
        package="rviz2",
        arguments=("-d", str(config_file("intersection.rviz"))),
        remappings=tuple((f"/{default}/{name}", f"{namespace}/{name}") for name in shown),
    )


if __name__ == "__main__":
    # For the launch file: the arguments come as JSON, and the plan is the last line of the output.
    try:
        print(json.dumps([asdict(node) for node in plan(json.loads(sys.argv[1]))]))
    except InputError as error:
        print(f"reid: {error}", file=sys.stderr)
        sys.exit(_BAD_INPUT)
