"""The cameras file: a site's calibration, which overrides CameraInfo and tf."""

from pathlib import Path
from typing import Annotated

import numpy as np
import yaml
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, model_validator

from reid_ros.cameras.lens import DistortionModel, Lens
from reid_ros.cameras.pose import Pose
from reid_ros.errors import invalid
from reid_ros.yaml_file import read_yaml

Matrix = Annotated[list[float], Field(min_length=9, max_length=9)]
Polygon = Annotated[list[tuple[float, float]], Field(min_length=3)]


class _Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True
    )


class Origin(_Section):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)


class Region(_Section):
    """The disc in which a scene's labels are complete. Only scoring reads it."""

    x: float
    y: float
    radius: float = Field(gt=0)


class CameraEntry(_Section):
    width: PositiveInt
    height: PositiveInt
    k: Matrix | None = None
    distortion_model: DistortionModel = "plumb_bob"
    d: list[float] = Field(default=[], max_length=8)
    translation: tuple[float, float, float] | None = None
    rotation_xyzw: tuple[float, float, float, float] | None = None
    homography: Matrix | None = None
    ignore: list[Polygon] = []
    clock_offset_s: float = 0.0
    carrier: str = ""

    @model_validator(mode="after")
    def _check(self) -> "CameraEntry":
        if (self.translation is None) != (self.rotation_xyzw is None):
            raise ValueError("a pose needs both translation and rotation_xyzw")
        if self.rotation_xyzw and abs(np.linalg.norm(self.rotation_xyzw) - 1) > 0.01:
            raise ValueError("rotation_xyzw must be a quaternion of length 1")
        if self.k and min(self.k[0], self.k[4]) <= 0:
            raise ValueError("k must have positive focal lengths; leave it out if it is unknown")
        if self.homography and self.translation:
            raise ValueError("give a homography or a pose, not both")
        if self.homography and np.linalg.det(np.reshape(self.homography, (3, 3))) == 0:
            raise ValueError("the homography is singular")
        return self

    @property
    def lens(self) -> Lens | None:
        if self.k is None:
            return None
        return Lens(np.reshape(self.k, (3, 3)), tuple(self.d), self.distortion_model)

    @property
    def pose(self) -> Pose | None:
        if self.translation is None or self.rotation_xyzw is None:
            return None
        return Pose.from_quaternion(self.translation, self.rotation_xyzw)


class CamerasFile(_Section):
    frame: str = "map"
    origin: Origin | None = None
    ground_height: float = 0.0
    region: Region | None = None
    cameras: dict[str, CameraEntry]

    def write(self, path: Path) -> None:
        content = self.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        path.write_text(yaml.safe_dump(content, sort_keys=False, default_flow_style=None))


def read_cameras_file(path: Path | None) -> CamerasFile:
    """Without a path, a file that overrides nothing."""
    try:
        return CamerasFile.model_validate(read_yaml(path) if path else {"cameras": {}})
    except ValidationError as error:
        raise invalid(path, error) from None
