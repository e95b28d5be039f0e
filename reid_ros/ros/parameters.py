"""Declares a node's parameters, and refuses unknown ones and wrong values."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic.fields import FieldInfo
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter

from reid_ros.errors import InputError, unknown_name
from reid_ros.ros.interface import MEANINGS
from reid_ros.settings import Settings, allowed, bounds, declarations, is_fixed, settings_from

_BUILT_IN = ("use_sim_time", "start_type_description_service")


class ConfiguredNode(Node):  # type: ignore[misc]
    """`options` are the node's own parameters, with their defaults. The rest are the settings."""

    def __init__(self, name: str, options: Mapping[str, Any], settings: bool = False) -> None:
        super().__init__(name, automatically_declare_parameters_from_overrides=True)
        given = {
            key: _widened(parameter.value, options.get(key))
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

        for key, value in self.options.items():
            descriptor = ParameterDescriptor(description=MEANINGS.get(key, ""), read_only=True)
            self.declare_parameter(key, value, descriptor, ignore_override=True)
        values = self.settings.dotted()
        for key, field in declared.items():
            self.declare_parameter(key, values[key], _descriptor(field), ignore_override=True)
        if settings:
            self.add_pre_set_parameters_callback(self._widen)
            self.add_on_set_parameters_callback(self._validate)
            self.add_post_set_parameters_callback(self._adopt)

    def path(self, option: str) -> Path | None:
        return Path(self.options[option]) if self.options[option] else None

    def now_ns(self) -> int:
        return int(self.get_clock().now().nanoseconds)

    def retune(self) -> None:
        """Called when `settings` has changed."""

    def _with(self, changes: list[Parameter]) -> Settings:
        values = {change.name: change.value for change in changes}
        return settings_from(self.settings.dotted() | values, self.get_name())

    def _widen(self, changes: list[Parameter]) -> list[Parameter]:
        """rclpy would refuse 30 for a float before any other callback sees it."""
        values = self.settings.dotted()
        return [
            Parameter(change.name, value=_widened(change.value, values[change.name]))
            if change.name in values and change.type_ == Parameter.Type.INTEGER
            else change
            for change in changes
        ]

    def _validate(self, changes: list[Parameter]) -> SetParametersResult:
        if any(change.name in _BUILT_IN for change in changes):
            return SetParametersResult(successful=False, reason="It can be set at start only.")
        try:
            self._with(changes)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    def _adopt(self, changes: list[Parameter]) -> None:
        self.settings = self._with(changes)
        self.retune()


def _widened(value: Any, like: object) -> Any:
    return float(value) if type(value) is int and type(like) is float else value


def _descriptor(field: FieldInfo) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=field.description,
        additional_constraints=allowed(field),
        read_only=is_fixed(field),
    )
    # ROS's ranges hold both their ends. Whether ours do is checked with the value.
    match field.default, sorted(bounds(field).values()):
        case float(), [low, high]:
            span = FloatingPointRange(from_value=float(low), to_value=float(high))
            descriptor.floating_point_range = [span]
        case int(), [low, high]:
            descriptor.integer_range = [IntegerRange(from_value=int(low), to_value=int(high))]
    return descriptor
