"""Chooses where networks run, and hands them out as plain functions of arrays."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from numpy.typing import NDArray

from reid_ros.core.arrays import Floats32
from reid_ros.errors import InputError
from reid_ros.models.bundle import Model
from reid_ros.models.preprocessing import Picture

Device = Literal["cpu", "cuda"]
Batch = NDArray[Any]

# A desktop GPU, a Jetson, and a GPU under WSL.
_GPU_FILES = (Path("/dev/nvidiactl"), Path("/dev/nvgpu"), Path("/dev/nvmap"), Path("/dev/dxg"))
_log = logging.getLogger(__name__)


class Runner(Protocol):
    def __call__(self, *batches: Batch) -> Floats32:
        """Batches in, one batch out. Pictures go in as `Preprocessing.batch` makes them."""

    def on_pictures(self, pictures: Sequence[Picture]) -> Floats32:
        """Of any size, and at least one."""

    def warm_up(self, count: int) -> None:
        """Prepares for `on_pictures` with this many."""


@dataclass(frozen=True)
class Cores:
    """A network's share of the CPU."""

    threads: int = 0
    """0 is all that there are."""
    streams: int = 1
    """How many calls, from as many threads, run side by side."""


ALL_CORES, ONE_CORE = Cores(), Cores(threads=1)


def padded_size(count: int) -> int:
    """The next of 1, 2, 3, 4, 6, 8, 12 and so on. A runtime keeps memory for each batch size."""
    power = 1 << (count - 1).bit_length()
    return 3 * power // 4 if 4 * count <= 3 * power else power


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


def is_ready(model: Model, device: Device) -> bool:
    """Whether loading it needs no conversion, which for a large one takes minutes."""
    if device != "cpu" or model.card.cpu == "torch" or model.card.is_onnx:
        return True
    from reid_ros.models.openvino_runner import converted_path

    return bool(model.card.quantized) or converted_path(model).exists()


def load_runner(model: Model, device: Device, cores: Cores = ALL_CORES) -> Runner:
    if model.card.is_onnx:
        from reid_ros.models.onnx_runner import OnnxRunner

        if device != "cpu":
            _log.warning("%s is an ONNX model, so it runs on the CPU.", model.weights)
        return OnnxRunner(model, cores)
    if device == "cpu" and model.card.cpu != "torch":
        from reid_ros.models.openvino_runner import OpenVinoRunner

        return OpenVinoRunner(model, cores)
    from reid_ros.models.torch_runner import TorchRunner

    return TorchRunner(model, device)
