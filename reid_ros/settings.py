"""Every setting, declared once. The YAML schema, the ROS parameters and the docs come from here."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic.fields import FieldInfo

from reid_ros.core.limits import MAX_IMAGE_SIDE_PX
from reid_ros.errors import InputError, invalid, unknown_name
from reid_ros.yaml_file import read_yaml

_AT_START: dict[str, Any] = {"at_start": True}


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, strict=True)


class PerceptionSettings(_Section):
    min_score: float = Field(
        default=0.3,
        ge=0.01,
        le=1,
        description="Weaker boxes are not reported. Fusion decides which of the rest are vehicles.",
    )
    track_timeout_s: float = Field(
        default=1.0, gt=0, le=10, description="How long a box may be missing from its image track."
    )
    min_crop_px: int = Field(
        default=20,
        ge=1,
        le=MAX_IMAGE_SIDE_PX,
        description="A box whose longer side is shorter gets no descriptor.",
    )
    spot_check_s: float = Field(
        default=30.0,
        ge=0,
        le=86400,
        description="How often the large detector checks a site's own on one image. 0 is never.",
    )


class FusionSettings(_Section):
    # A false merge hides a real vehicle, while a duplicate only clutters the list.
    merge_probability: float = Field(
        default=0.9,
        ge=0.5,
        lt=1,
        description="How sure a merge must be. Higher means more duplicates, fewer false merges.",
    )
    existence_probability: float = Field(
        default=0.5, gt=0, lt=1, description="How sure it must be that a listed vehicle is real."
    )
    evidence: Literal["both", "position", "appearance"] = Field(
        default="both",
        description="What merges rest on. The single kinds are for comparisons.",
        json_schema_extra=_AT_START,
    )
    rerank: bool = Field(
        default=True,
        description="Whether windshields rerank look-alikes, coarse to fine.",
        json_schema_extra=_AT_START,
    )
    deadline_s: float = Field(
        default=0.25, gt=0, le=10, description="How long a list waits for a live camera's report."
    )
    camera_timeout_s: float = Field(
        default=2.0,
        gt=0,
        le=600,
        description="A camera that is silent for this long, and for three of its frames, is dead.",
    )
    gallery_s: float = Field(
        default=60.0,
        ge=0,
        le=3600,
        description="How long a vehicle that left every view can get its id back.",
    )
    allowed_cameras: str = Field(
        default="*",
        min_length=1,
        description="The cameras whose reports count: names or globs, joined by commas.",
    )
    max_rate_hz: float = Field(
        default=125.0,
        ge=1,
        le=10000,
        description="A camera's reports beyond this rate are refused. Each 100 boxes count as one.",
    )

    @field_validator("allowed_cameras", mode="before")
    @classmethod
    def _joined(cls, value: object) -> object:
        return ",".join(map(str, value)) if isinstance(value, list) else value


class Settings(_Section):
    device: Literal["auto", "cpu", "cuda"] = Field(
        default="auto",
        description="Where networks run. `auto` takes a usable GPU.",
        json_schema_extra=_AT_START,
    )
    perception: PerceptionSettings = PerceptionSettings()
    fusion: FusionSettings = FusionSettings()

    def dotted(self) -> dict[str, Any]:
        """The values by dotted name, which is also each one's ROS parameter."""
        return dict(_flattened(self.model_dump()))


def declarations(section: type[BaseModel] = Settings, prefix: str = "") -> dict[str, FieldInfo]:
    """Each setting's declaration, by dotted name."""
    found: dict[str, FieldInfo] = {}
    for name, field in section.model_fields.items():
        if isinstance(field.default, BaseModel):
            found |= declarations(type(field.default), f"{prefix}{name}.")
        else:
            found[prefix + name] = field
    return found


def allowed(field: FieldInfo) -> str:
    """The values that a setting may have, in words."""
    signs = {"gt": ">", "ge": "≥", "lt": "<", "le": "≤"}
    limits = [f"{signs[key]} {bound}" for key, bound in bounds(field).items()]
    choices = ("true", "false") if field.annotation is bool else get_args(field.annotation)
    return ", ".join([*limits, *choices])


def is_fixed(field: FieldInfo) -> bool:
    """Whether a running node keeps the value that it started with."""
    return field.json_schema_extra == _AT_START


def bounds(field: FieldInfo) -> dict[str, float]:
    """By pydantic's names: gt, ge, lt and le."""
    return {
        key: getattr(rule, key)
        for rule in field.metadata
        for key in ("gt", "ge", "lt", "le")
        if hasattr(rule, key)
    }


def settings_from(values: Mapping[str, Any], source: object) -> Settings:
    """Validates nested or dotted `values`. Errors name `source`."""
    known, nested = declarations(), dict[str, Any]()
    for name, value in _flattened(values):
        if name in Settings.model_fields and name not in known and value is None:
            continue  # A section whose lines are all commented out.
        if name not in known:
            raise InputError(f"{source}: {unknown_name('setting', name, list(known))}")
        section, _, leaf = name.rpartition(".")
        target = nested.setdefault(section, {}) if section else nested
        if leaf in target:
            raise InputError(f"{source}: '{name}' stands twice.")
        target[leaf] = value
    try:
        return Settings.model_validate(nested)
    except ValidationError as error:
        raise invalid(source, error) from None


def read_settings(path: Path | None) -> Settings:
    return settings_from(read_yaml(path), path) if path else Settings()


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value
