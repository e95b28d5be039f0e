"""The YAML that ROS's camera_calibration writes, and camera_info_manager reads."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from reid_ros.errors import invalid
from reid_ros.yaml_file import read_yaml


class _Matrix(BaseModel):
    data: list[float]


class _Projection(BaseModel):
    data: list[float] = Field(min_length=12, max_length=12)


class _Calibration(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    image_width: int
    image_height: int
    camera_name: str | None = None
    camera_matrix: _Matrix
    distortion_model: str = "plumb_bob"
    distortion_coefficients: _Matrix = _Matrix(data=[])
    projection_matrix: _Projection | None = None


def is_calibration(content: dict[str, Any]) -> bool:
    return "camera_matrix" in content or "image_width" in content


def read_calibration(path: Path) -> tuple[str, dict[str, Any]]:
    """The camera's name, and its fields as the cameras file has them."""
    try:
        found = _Calibration.model_validate(read_yaml(path))
    except ValidationError as error:
        raise invalid(path, error) from None
    d = found.distortion_coefficients.data
    fields = {
        "width": found.image_width,
        "height": found.image_height,
        "k": found.camera_matrix.data,
        "distortion_model": found.distortion_model.replace("fisheye", "equidistant"),
        # OpenCV pads the rational model to 14 terms.
        "d": d if any(d[8:]) else d[:8],
    }
    if found.projection_matrix and found.projection_matrix.data[0] > 0:
        p = found.projection_matrix.data
        fields["rectified_k"] = [*p[:3], *p[4:7], *p[8:11]]
    # camera_calibration calls every camera narrow_stereo unless it is told a name.
    name = (found.camera_name or "").strip("/")
    return name if name and not name.startswith("narrow_stereo") else path.stem, fields
