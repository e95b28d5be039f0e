"""A recipe's settings: declared once with the paper's values, and overridden by dotted name."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from reid_ros.errors import invalid, unknown_name


class Settings(BaseModel):
    """A field's docstring is its help text."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
    )

    def listed(self, prefix: str = "") -> Iterator[tuple[str, Any, str]]:
        """Each setting's dotted name, value and meaning."""
        for name, field in type(self).model_fields.items():
            value = getattr(self, name)
            if isinstance(value, Settings):
                yield from value.listed(f"{prefix}{name}.")
            else:
                yield prefix + name, value, field.description or ""


def overridden[Chosen: Settings](settings: Chosen, changes: Mapping[str, Any]) -> Chosen:
    """`changes` holds dotted names, nested mappings or both."""
    current = {name: value for name, value, _ in settings.listed()}
    values = settings.model_dump()
    for name, value in _flattened(changes):
        if name not in current:
            raise unknown_name("setting", name, list(current))
        *groups, last = name.split(".")
        place = values
        for group in groups:
            place = place[group]
        lone = isinstance(current[name], tuple) and not isinstance(value, list | tuple)
        place[last] = [value] if lone else value
    try:
        return type(settings).model_validate(values)
    except ValidationError as error:
        raise invalid("settings", error) from None


def _flattened(changes: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in changes.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
