"""Declares a node's parameters, and refuses unknown ones."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from reid_ros.errors import InputError, unknown_name
from reid_ros.ros.launch_plan import ARGUMENTS
from reid_ros.settings import Settings, declarations, settings_from

_BUILT_IN = ("use_sim_time", "start_type_description_service")


class ConfiguredNode(Node):  # type: ignore[misc]
    """`options` are the node's own parameters, with their defaults. The rest are the settings."""

    def __init__(self, name: str, options: Mapping[str, Any], settings: bool = False) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        given = {
            key: parameter.value
            for key, parameter in self.get_parameters_by_prefix("").items()
            if key not in _BUILT_IN
        }
        declared = declarations() if settings else {}
        for key, value in given.items():
            if key not in options and key not in declared:
                raise unknown_name(f"parameter of {name}", key, [*options, *declared])
            if key in options and type(value) is not type(options[key]):
                raise InputError(f"{name}: {key} must be a {type(options[key]).__name__}.")
            self.undeclare_parameter(key)
        self.options = {key: given.pop(key, default) for key, default in options.items()}
        self.settings: Settings = settings_from(given, name)

        meanings = {key: meaning for key, (_, meaning) in ARGUMENTS.items()}
        meanings |= {key: field.description or "" for key, field in declared.items()}
        for key, value in (self.options | (self.settings.dotted() if settings else {})).items():
            descriptor = ParameterDescriptor(description=meanings.get(key, ""), read_only=True)
            self.declare_parameter(key, value, descriptor, ignore_override=True)

    def path(self, option: str) -> Path | None:
        return Path(self.options[option]) if self.options[option] else None

    def now_ns(self) -> int:
        return int(self.get_clock().now().nanoseconds)
