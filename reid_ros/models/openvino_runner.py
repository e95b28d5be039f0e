"""Runs a model on the CPU in OpenVINO. It is converted once, and then loads without torch."""

import hashlib
import logging
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from reid_ros.arrays import Floats32, Pixels
from reid_ros.cache import cache_folder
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
    """The model in OpenVINO's own form, or its file, which loads without the interpreter lock."""
    if model.card.quantized:
        return read_quantized(model.folder / model.card.quantized)
    path = converted_path(model)
    if not path.exists():
        _log.info("Compiling %s for this CPU. This happens once.", model.card.architecture)
        from reid_ros.models.openvino_conversion import convert

        convert(model, path)
    return path


class OpenVinoRunner:
    def __init__(self, model: Model, cores: Cores) -> None:
        # Pinned threads of two nodes, or of two networks, would fight over the first cores.
        options = {
            "INFERENCE_NUM_THREADS": cores.threads,
            "NUM_STREAMS": str(cores.streams),
            "ENABLE_CPU_PINNING": False,
        }
        self._compiled = openvino.Core().compile_model(converted(model), "CPU", options)
        self._one_at_a_time = self._compiled.input(0).partial_shape.is_static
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

    def _infer(self, batches: list[Batch]) -> Floats32:
        if not hasattr(self._own, "request"):
            self._own.request = self._compiled.create_infer_request()
        output: Floats32 = self._own.request.infer(batches, share_inputs=True)[0]
        return output
