"""Reads a user's ONNX file into OpenVINO."""

import re
from pathlib import Path
from typing import Any

from reid_ros.errors import InputError
from reid_ros.models.openvino_import import openvino

# In protobuf's bytes: a tensor's field `external_data`, with the key that names a file.
_EXTERNAL_WEIGHTS = re.compile(rb"\x6a[\x80-\xff]?[\x00-\x7f]\x0a\x08location\x12")


def read_onnx(path: Path) -> Any:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    # The hash covers this file alone, so it must be the whole model.
    if _EXTERNAL_WEIGHTS.search(content):
        raise InputError(
            f"{path} keeps its weights in other files. Make one file of them: python -c "
            f""""import onnx; onnx.save(onnx.load('{path}'), 'whole.onnx')\""""
        )
    try:
        return openvino.Core().read_model(content, b"")
    except RuntimeError as error:
        raise InputError(
            f"{path} is damaged, no ONNX file, or has operations that OpenVINO lacks. "
            f"Export it again, with opset 17. ({cause_of(error)})"
        ) from None


def metadata(network: Any, key: str) -> str | None:
    """What the exporter noted under this key."""
    place = ["framework", key]
    return str(network.get_rt_info(place).astype(str)) if network.has_rt_info(place) else None


def cause_of(error: RuntimeError) -> str:
    """OpenVINO's message, without the places in its source."""
    lines = [line.strip(" -") for line in str(error).splitlines() if "src/" not in line]
    return " ".join(filter(None, lines))[:300]
