"""Every setting, declared once. The YAML schema, the ROS parameters and the docs come from here."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from reid_ros.errors import InputError, invalid, unknown_name
from reid_ros.yaml_file import read_yaml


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
        default=20, ge=1, description="A box whose longer side is shorter gets no descriptor."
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
        default="both", description="What merges rest on. The single kinds are for comparisons."
    )
    rerank: bool = Field(
        default=True, description="Whether windshields rerank look-alikes, coarse to fine."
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


class Settings(_Section):
    device: Literal["auto", "cpu", "cuda"] = Field(
        default="auto", description="Where networks run. `auto` takes a usable GPU."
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


def reference_table() -> str:
    """The table in docs/settings.md."""
    lines = ["| setting | default | range | meaning |", "| --- | --- | --- | --- |"]
    for name, field in declarations().items():
        limits = [
            f"{sign} {getattr(rule, key)}"
            for rule in field.metadata
            for key, sign in (("gt", ">"), ("ge", "≥"), ("lt", "<"), ("le", "≤"))
            if hasattr(rule, key)
        ]
        choices = ", ".join([*limits, *get_args(field.annotation)]) or "true, false"
        lines.append(
            f"| `{name}` | {str(field.default).lower()} | {choices} | {field.description} |"
        )
    return "\n".join(lines)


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
