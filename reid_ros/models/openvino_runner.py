"""Runs a model on the CPU in OpenVINO. It is converted once, and then loads without torch."""

import hashlib
import logging
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast

import numpy as np

from reid_ros.cache import cache_folder
from reid_ros.core.arrays import Floats32, Pixels
from reid_ros.models.bundle import Model
from reid_ros.models.openvino_import import openvino
from reid_ros.models.preprocessing import Picture
from reid_ros.models.quantized_file import read_quantized
from reid_ros.models.runtime import Batch, Cores

# Raised whenever a change to a network or to the conversion outdates what is cached.
_CONVERSION_VERSION = 1
# More at once are no faster, and the runtime keeps memory for each batch size that it meets.
_PICTURES_PER_CALL = 8
_log = logging.getLogger(__name__)


def converted_path(model: Model) -> Path:
    key = f"{model.hash} {model.card.cpu} {openvino.__version__} {_CONVERSION_VERSION}"
    return cache_folder() / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.xml"


def converted(model: Model) -> Any:
    """The model in OpenVINO's own form. What the cache lacks, or holds damaged, is made anew."""
    if model.card.quantized:
        return read_quantized(model.folder / model.card.quantized)
    path = converted_path(model)
    with suppress(OSError, RuntimeError):
        return _read(path)
    _log.info("Compiling %s for this CPU. This happens once.", model.card.architecture)
    from reid_ros.models.openvino_conversion import convert

    try:
        convert(model, path)
    except OSError as error:
        _log.warning(
            "%s can't be written (%s), so every start compiles again. "
            "Set XDG_CACHE_HOME to a folder that can.",
            *(path.parent, error.strerror),
        )
        with TemporaryDirectory() as folder:
            convert(model, path := Path(folder, path.name))
            return _read(path)
    return _read(path)


def _read(path: Path) -> Any:
    return openvino.Core().read_model(path.read_bytes(), path.with_suffix(".bin").read_bytes())


@cache
def _first_call() -> None:
    given = openvino.opset13.parameter([1], np.float32)
    network = openvino.Model([openvino.opset13.relu(given)], [given])
    request = openvino.Core().compile_model(network, "CPU").create_infer_request()
    request.infer([np.zeros(1, np.float32)], share_inputs=True)


def compiled(network: Any, cores: Cores) -> Any:
    # Pinned threads of two nodes, or of two networks, would fight over the first cores.
    options = {
        "INFERENCE_NUM_THREADS": cores.threads,
        "NUM_STREAMS": str(cores.streams),
        "ENABLE_CPU_PINNING": False,
        # A CPU that has bfloat16 would use it, and give other answers than the rest.
        "INFERENCE_PRECISION_HINT": "f32",
    }
    # If two threads make a process's first call at once, they deadlock in pybind11's set-up.
    _first_call()
    return openvino.Core().compile_model(network, "CPU", options)


class OpenVinoRunner:
    def __init__(self, model: Model, cores: Cores) -> None:
        self._compiled = compiled(converted(model), cores)
        self._one_at_a_time = self._compiled.input(0).partial_shape[0].is_static
        self._size = model.card.preprocessing
        self._own = threading.local()

    def __call__(self, *batches: Batch) -> Floats32:
        if self._one_at_a_time:
            return np.concatenate([self._infer([item[None]]) for item in batches[0]])
        return self._infer(list(batches))

    def on_pictures(self, pictures: Sequence[Picture]) -> Floats32:
        assert self._size is not None
        batch = self._size.batch(cast(Sequence[Pixels], pictures))
        starts = range(0, len(batch), _PICTURES_PER_CALL)
        return np.concatenate([self(batch[at : at + _PICTURES_PER_CALL]) for at in starts])

    def warm_up(self, count: int) -> None:
        assert self._size is not None
        self.on_pictures([self._size.blank()] * count)

    def _infer(self, batches: list[Batch]) -> Floats32:
        if not hasattr(self._own, "request"):
            self._own.request = self._compiled.create_infer_request()
        output: Floats32 = self._own.request.infer(batches, share_inputs=True)[0]
        return output
