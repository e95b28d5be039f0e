"""Which nodes start, with which parameters. The launch file and `reid launch` both follow it."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reid_ros.cameras.cameras_file import read_cameras_file
from reid_ros.errors import InputError, unknown_name
from reid_ros.models.bundle import load_models
from reid_ros.recordings.bag import Bag
from reid_ros.recordings.results import require_free
from reid_ros.settings import read_settings

ARGUMENTS = {
    "config": ("", "A YAML file of settings."),
    "cameras": ("", "A cameras file, which overrides CameraInfo and tf."),
    "models": ("", "A bundle whose models replace the shipped ones."),
    "bag": ("", "A bag to play through the nodes. They stop when it ends."),
    "rate": ("auto", "The bag's speed. `auto` is real time, slowed so that no frame is dropped."),
    "out": ("", "A folder to write the merged list to, as `reid replay` does."),
    "role": ("all", "The nodes that run here: all, perception or fusion."),
    "topics": ("", "The image topics to use, as globs joined by commas. All of them if empty."),
    "namespace": ("reid", "The namespace of the nodes and of their topics."),
    "use_sim_time": ("false", "Whether time comes from /clock. With a bag it always does."),
}
"""Each launch argument's default and meaning."""

_ROLES = {"all": ["perception", "fusion"], "perception": ["perception"], "fusion": ["fusion"]}


@dataclass(frozen=True)
class PlannedNode:
    executable: str
    namespace: str
    parameters: dict[str, Any]


def plan(given: Mapping[str, str]) -> list[PlannedNode]:
    """Checks all input first, so that a mistake is one message and not one from each node."""
    for name in given.keys() - ARGUMENTS.keys():
        raise unknown_name("launch argument", name, list(ARGUMENTS))
    values = {name: given.get(name) or default for name, (default, _) in ARGUMENTS.items()}
    config, cameras, models, bag, out = (
        Path(values[name]).expanduser().absolute() if values[name] else None
        for name in ("config", "cameras", "models", "bag", "out")
    )
    role, topics, namespace = values["role"], values["topics"], "/" + values["namespace"].strip("/")
    if role not in _ROLES:
        raise unknown_name("role", role, list(_ROLES))
    if role == "perception" and not topics:
        raise InputError(
            "role:=perception needs topics:=PATTERN, such as topics:=/car1/*, "
            "or it would pull every other machine's video."
        )
    if not re.fullmatch(r"(/[A-Za-z_]\w*)+", namespace, re.ASCII):
        raise InputError(f"namespace '{values['namespace']}' must be a ROS name, such as site_1.")
    if values["use_sim_time"].lower() not in ("true", "false"):
        raise InputError(f"use_sim_time must be true or false, not '{values['use_sim_time']}'.")
    load_models(models)
    pipeline = read_settings(config).dotted() | {
        "models": str(models or ""),
        "frame": read_cameras_file(cameras).frame,
        "use_sim_time": bag is not None or values["use_sim_time"].lower() == "true",
    }
    offered = {
        "perception": pipeline | {"cameras": str(cameras or ""), "topics": topics or "*"},
        "fusion": pipeline,
    }
    del offered["perception"]["frame"]
    nodes = {name: offered[name] for name in _ROLES[role]}
    if out:
        require_free(out)
        nodes["recorder"] = {"out": str(out)}
    if bag:
        recording = Bag(bag, topics=topics or "*")
        if "perception" in nodes:
            recording.require_images()
        nodes["player"] = {
            "bag": str(bag),
            "topics": topics or "*",
            "rate": 1.0 if values["rate"] == "auto" else _rate(values["rate"]),
            "paced": values["rate"] == "auto",
            "listeners": ",".join(nodes),
        }
    return [PlannedNode(f"{name}_node", namespace, given) for name, given in nodes.items()]


def _rate(text: str) -> float:
    try:
        rate = float(text)
    except ValueError:
        rate = math.nan
    if not 0 < rate < math.inf:
        raise InputError(f"rate must be auto or a number above 0, not '{text}'.")
    return rate
