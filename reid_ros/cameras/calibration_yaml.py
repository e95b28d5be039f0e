"""Intrinsics from the YAML of ROS's camera_calibration, of OpenCV's FileStorage or of Kalibr."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
)

from reid_ros.cameras.camchain_yaml import camchain_cameras, is_camchain
from reid_ros.errors import InputError, invalid
from reid_ros.yaml_file import read_yaml

_K = ("camera_matrix", "cameraMatrix", "K", "mtx")
_D = ("distortion_coefficients", "dist_coeffs", "distCoeffs", "dist_coeff", "D", "dist")
_SIZE = ("cameraResolution", "image_size", "imageSize")
_STEREO_K = ("M1", "K1")
_RATIONAL_TERMS = 8


def _flat(matrix: Any) -> Any:
    """A matrix is a list, a list of rows, or has either as its `data`."""
    if isinstance(matrix, dict):
        return _flat(matrix.get("data"))
    if isinstance(matrix, list) and all(isinstance(row, list) for row in matrix):
        return [value for row in matrix for value in row]
    return matrix


def _side(name: str, index: int) -> AliasChoices:
    return AliasChoices(f"image_{name}", name, *(AliasPath(size, index) for size in _SIZE))


_Matrix = Annotated[list[float], BeforeValidator(_flat)]


class _Calibration(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    width: int = Field(validation_alias=_side("width", 0))
    height: int = Field(validation_alias=_side("height", 1))
    camera_name: str | None = None
    k: _Matrix = Field(validation_alias=AliasChoices(*_K))
    d: _Matrix = Field(default=[], validation_alias=AliasChoices(*_D))
    distortion_model: str | None = Field(
        default=None, validation_alias=AliasChoices("distortion_model", "camera_model")
    )
    fisheye_model: bool | None = None
    projection_matrix: Annotated[_Matrix, Field(min_length=12, max_length=12)] | None = None


def is_calibration(content: dict[str, Any]) -> bool:
    keys = (*_K, *_STEREO_K, "image_width")
    return any(key in content for key in keys) or is_camchain(content)


def read_calibration(path: Path, name: str | None = None) -> dict[str, dict[str, Any]]:
    """Each camera's fields as the cameras file has them. `name` renames any but Kalibr's."""
    content = read_yaml(path)
    if is_camchain(content):
        return camchain_cameras(path, content)
    if any(key in content for key in _STEREO_K):
        raise InputError(
            f"{path} is of a stereo pair. Save each camera in a file of its own, as image_width, "
            "image_height, camera_matrix and distortion_coefficients."
        )
    try:
        found = _Calibration.model_validate(content)
    except ValidationError as error:
        raise invalid(path, error) from None
    # ROS's files name their model. In others, coefficients of an unknown name would be lost unseen.
    if not found.distortion_model and "d" not in found.model_fields_set:
        raise InputError(f"{path} has no distortion_coefficients. If there are none, give [].")
    fields = {
        "width": found.width,
        "height": found.height,
        "k": found.k,
        "distortion_model": _distortion_model(path, found),
        "d": found.d[:_RATIONAL_TERMS],
    }
    if (p := found.projection_matrix) and p[0] > 0:
        fields["rectified_k"] = [*p[:3], *p[4:7], *p[8:11]]
    # camera_calibration calls every camera narrow_stereo unless it is told a name.
    own = (found.camera_name or "").strip("/")
    return {name or (own if own and not own.startswith("narrow_stereo") else path.stem): fields}


def _distortion_model(path: Path, found: _Calibration) -> str:
    # OpenCV pads the rational model to 14 terms.
    if any(found.d[_RATIONAL_TERMS:]):
        raise InputError(
            f"{path}: thin prism and tilted distortion are not supported. Calibrate without them."
        )
    if found.distortion_model:
        return found.distortion_model.replace("fisheye", "equidistant")
    if found.fisheye_model:
        return "equidistant"
    if found.fisheye_model is None and len(found.d) == 4 and any(found.d):
        raise InputError(
            f"{path}: four distortion coefficients may be a fisheye's or a plain lens's. "
            "Add 'distortion_model: equidistant' for cv::fisheye's, or else "
            "'distortion_model: plumb_bob'."
        )
    return "rational_polynomial" if any(found.d[5:]) else "plumb_bob"
