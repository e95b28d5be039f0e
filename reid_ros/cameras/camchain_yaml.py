"""The camchain YAML that Kalibr writes. Its transforms don't lead to the map, and are not read."""

import re
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError, model_validator

from reid_ros.cameras.topics import camera_name
from reid_ros.errors import InputError, invalid

_DISTORTION_MODELS = {"radtan": "plumb_bob", "none": "plumb_bob", "equidistant": "equidistant"}


class _Camera(BaseModel):
    intrinsics: tuple[float, float, float, float]
    distortion_model: str
    distortion_coeffs: list[float] = []
    resolution: tuple[int, int]

    @model_validator(mode="before")
    @classmethod
    def _check_models(cls, given: Any) -> Any:
        if isinstance(given, dict):
            projection, distortion = given.get("camera_model"), given.get("distortion_model")
            if projection != "pinhole" or str(distortion) not in _DISTORTION_MODELS:
                raise ValueError(
                    f"the model {projection}-{distortion} is not supported. "
                    "Calibrate it as pinhole-radtan, or a fisheye as pinhole-equi."
                )
        return given


def is_camchain(content: dict[str, Any]) -> bool:
    return bool(_entries(content))


def camchain_cameras(path: Path, content: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """By its topic's namespace, each camera's fields as the cameras file has them."""
    keys: dict[str, str] = {}
    for key, entry in _entries(content).items():
        name = camera_name(str(entry["rostopic"])) if entry.get("rostopic") else key
        if keys.setdefault(name, key) != key:
            raise InputError(
                f"{path}: {keys[name]} and {key} are both the camera '{name}'. "
                "Give each rostopic a namespace of its own."
            )
    return {name: _fields(f"{path}: {key}", content[key]) for name, key in keys.items()}


def _entries(content: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {
        key: entry
        for key, entry in content.items()
        if re.fullmatch(r"cam\d+", key) and isinstance(entry, dict) and "intrinsics" in entry
    }


def _fields(source: str, entry: dict[str, Any]) -> dict[str, Any]:
    try:
        camera = _Camera.model_validate(entry)
    except ValidationError as error:
        raise invalid(source, error) from None
    fx, fy, cx, cy = camera.intrinsics
    return {
        "width": camera.resolution[0],
        "height": camera.resolution[1],
        "k": [fx, 0, cx, 0, fy, cy, 0, 0, 1],
        "distortion_model": _DISTORTION_MODELS[camera.distortion_model],
        "d": [] if camera.distortion_model == "none" else camera.distortion_coeffs,
    }
