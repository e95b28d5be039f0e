"""Chooses where networks run, and hands them out as plain functions of arrays."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from numpy.typing import NDArray

from reid_ros.arrays import Floats32
from reid_ros.errors import InputError
from reid_ros.models.bundle import Model

Device = Literal["cpu", "cuda"]
Runner = Callable[..., Floats32]
"""A network: batches in, one batch out. Pictures go in as `Preprocessing.batch` makes them."""
Batch = NDArray[Any]

# A desktop GPU, a Jetson, and a GPU under WSL.
_GPU_FILES = (Path("/dev/nvidiactl"), Path("/dev/nvgpu"), Path("/dev/nvmap"), Path("/dev/dxg"))
_log = logging.getLogger(__name__)


def choose_device(wanted: Device | Literal["auto"] = "auto") -> Device:
    # Importing torch takes seconds, so a machine without a GPU doesn't ask it.
    if wanted == "cpu" or (wanted == "auto" and not any(f.exists() for f in _GPU_FILES)):
        return "cpu"
    from reid_ros.models.torch_runner import cuda_fault

    fault = cuda_fault()
    if fault is None:
        return "cuda"
    if wanted == "cuda":
        raise InputError(f"device is 'cuda', but {fault}. Fix that, or set device to 'cpu'.")
    _log.warning("This machine has a GPU, but %s. Running on the CPU, which is slower.", fault)
    return "cpu"


def load_runner(model: Model, device: Device) -> Runner:
    if device == "cpu" and model.card.cpu != "torch":
        from reid_ros.models.openvino_runner import OpenVinoRunner

        return OpenVinoRunner(model)
    from reid_ros.models.torch_runner import TorchRunner

    return TorchRunner(model, device)
