"""A quantized network in a bundle: OpenVINO's graph and weights, as two arrays of bytes."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from reid_ros.atomic_file import atomic_file
from reid_ros.errors import InputError
from reid_ros.models.openvino_import import openvino


def write_quantized(path: Path, network: Any) -> None:
    with TemporaryDirectory() as folder:
        openvino.save_model(network, Path(folder, "network.xml"), compress_to_fp16=False)
        parts = {file.suffix[1:]: np.fromfile(file, np.uint8) for file in Path(folder).iterdir()}
    with atomic_file(path) as draft:
        draft.write_bytes(save(parts))


def read_quantized(path: Path) -> Any:
    try:
        parts = load_file(path)
        return openvino.Core().read_model(parts["xml"].tobytes(), parts["bin"].tobytes())
    except (SafetensorError, KeyError, RuntimeError):
        raise InputError(f"{path} is damaged, or from a newer OpenVINO than this one.") from None
