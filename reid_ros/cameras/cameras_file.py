"""The cameras file: a site's calibration, which overrides CameraInfo and tf."""

import unicodedata
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)

from reid_ros.cameras.calibration_yaml import is_calibration, read_calibration
from reid_ros.cameras.lens import DistortionModel, Lens
from reid_ros.cameras.map_frame import MAP
from reid_ros.cameras.pose import Pose
from reid_ros.cameras.stream_url import StreamUrl
from reid_ros.core.limits import MAX_CAMERAS, MAX_IMAGE_SIDE_PX
from reid_ros.errors import InputError, hide_address, invalid, unknown_name
from reid_ros.yaml_file import read_yaml

Side = Annotated[int, Field(gt=0, le=MAX_IMAGE_SIDE_PX)]
Matrix = Annotated[list[float], Field(min_length=9, max_length=9)]
Polygon = Annotated[list[tuple[float, float]], Field(min_length=3)]


class _Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        hide_input_in_errors=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _check_names(cls, given: Any) -> Any:
        for name in given if isinstance(given, dict) else ():
            if name not in cls.model_fields:
                if str(name).lower() in cls.model_fields:
                    raise ValueError(f"write '{name}' in lower case")
                raise ValueError(unknown_name("field", str(name), list(cls.model_fields)))
        return given


class Origin(_Section):
    latitude: float = Field(ge=-90, le=90)
    longitude: float = Field(ge=-180, le=180)


class Region(_Section):
    """The disc in which a scene's labels are complete. Only scoring reads it."""

    x: float
    y: float
    radius: float = Field(gt=0)


class CameraEntry(_Section):
    url: SecretStr | None = Field(default=None, exclude=True)
    """Of its video stream. It may hold a password, so it is never written out."""
    width: Side = 0
    height: Side = 0
    """Both are 0 if they are left to the stream."""
    k: Matrix | None = None
    distortion_model: DistortionModel = "plumb_bob"
    d: list[float] = Field(default=[], max_length=8)
    rectified_k: Matrix | None = None
    """Of the images on a rectified topic."""
    translation: tuple[float, float, float] | None = None
    rotation_xyzw: tuple[float, float, float, float] | None = None
    homography: Matrix | None = None
    ignore: list[Polygon] = []
    clock_offset_s: float = 0.0
    carrier: str = ""

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: SecretStr | None) -> SecretStr | None:
        if url is not None:
            try:
                StreamUrl.of(url.get_secret_value())
            except InputError as error:
                raise ValueError(str(error)) from None
        return url

    @model_validator(mode="after")
    def _check_size(self) -> "CameraEntry":
        if self.width and self.height:
            return self
        if self.width or self.height or self.url is None:
            raise ValueError("give both width and height, in pixels")
        for name in ("k", "rectified_k", "homography", "ignore"):
            if getattr(self, name):
                raise ValueError(f"{name} is in pixels, so give the width and height it is for")
        return self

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

    def rectified(self) -> "CameraEntry":
        """With the lens that its images have once they are rectified."""
        lens = {"k": self.rectified_k, "d": [], "distortion_model": "plumb_bob"}
        return self.model_copy(update=lens) if self.rectified_k else self

    @property
    def pose(self) -> Pose | None:
        if self.translation is None or self.rotation_xyzw is None:
            return None
        return Pose.from_quaternion(self.translation, self.rotation_xyzw)


class CamerasFile(_Section):
    frame: str = MAP
    origin: Origin | None = None
    ground_height: float = 0.0
    region: Region | None = None
    cameras: dict[str, CameraEntry] = Field(default={}, max_length=MAX_CAMERAS)

    @field_validator("cameras", mode="before")
    @classmethod
    def _normalize_names(cls, given: Any) -> Any:
        """An accent may be one character or two, and the two look the same."""
        if not isinstance(given, dict):
            return {} if given is None else given
        cameras = {}
        for written, entry in given.items():
            if (name := unicodedata.normalize("NFC", str(written))) in cameras:
                raise ValueError(f"'{name}' stands twice")
            cameras[name] = entry
        return cameras

    def write(self, path: Path) -> None:
        """Without the urls, and so without the cameras whose size only their stream knows."""
        sizeless = {"cameras": {name for name, entry in self.cameras.items() if not entry.width}}
        content = self.model_dump(
            mode="json", exclude=sizeless, exclude_unset=True, exclude_none=True
        )
        path.write_text(yaml.safe_dump(content, sort_keys=False, default_flow_style=None))


def read_cameras_file(path: Path | None) -> CamerasFile:
    """Also a calibration's YAML, or a folder of them. Without a path, an empty one."""
    try:
        return CamerasFile.model_validate(_content(path) if path else {})
    except ValidationError as error:
        raise invalid(path, error) from None


def _content(path: Path) -> dict[str, Any]:
    if path.is_dir():
        return {"cameras": _of_folder(path)}
    content = read_yaml(path)
    if not content:
        raise InputError(f"{path} is empty. docs/files.md shows a cameras file.")
    if is_calibration(content):
        return {"cameras": read_calibration(path)}
    cameras = content.get("cameras")
    for name, entry in cameras.items() if isinstance(cameras, dict) else ():
        if isinstance(entry, dict) and "calibration" in entry:
            given = {key: value for key, value in entry.items() if key != "calibration"}
            content["cameras"][name] = _lens(path, name, str(entry["calibration"])) | given
    return content


def _of_folder(path: Path) -> dict[str, dict[str, Any]]:
    files = sorted(f for f in path.glob("[!.]*") if f.suffix.lower() in (".yaml", ".yml"))
    if not files or path / "cameras.yaml" in files:
        raise InputError(f"{path} is a folder, and not one of calibrations' YAML files.")
    cameras, origins = {}, dict[str, Path]()
    for file in files:
        for name, fields in read_calibration(file, file.stem).items():
            if origins.setdefault(name, file) != file:
                raise InputError(f"{origins[name]} and {file} both calibrate '{name}'. Keep one.")
            cameras[name] = fields
    return cameras


def _lens(path: Path, name: str, file: str) -> dict[str, Any]:
    """What the `calibration` in a camera's entry gives."""
    place = f"{path}: {hide_address(name)}"
    if "://" in file:
        raise InputError(f"{place}: calibration names a file. A stream's address goes in url.")
    lenses = read_calibration(path.parent / Path(file).expanduser(), name)
    if name in lenses:
        return lenses[name]
    if len(lenses) > 1:
        raise InputError(f"{place}: {file} has no such camera, only {', '.join(lenses)}.")
    [lens] = lenses.values()
    return lens
