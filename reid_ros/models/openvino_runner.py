"""Runs a model on the CPU in OpenVINO. It is converted once, and then loads without torch."""

import hashlib
import logging
import os
from pathlib import Path

import numpy as np

from reid_ros.arrays import Floats32
from reid_ros.models.bundle import Model
from reid_ros.models.openvino_import import openvino
from reid_ros.models.runtime import Batch

# Raised whenever a change to a network or to the conversion outdates what is cached.
_CONVERSION_VERSION = 1
_log = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "reid_ros"


class OpenVinoRunner:
    def __init__(self, model: Model) -> None:
        key = f"{model.hash} {model.card.cpu} {openvino.__version__} {_CONVERSION_VERSION}"
        path = cache_folder() / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.xml"
        if not path.exists():
            _log.info("Compiling %s for this CPU. This happens once.", model.card.architecture)
            from reid_ros.models.openvino_conversion import convert

            convert(model, path)
        compiled = openvino.Core().compile_model(path, "CPU")
        self._request = compiled.create_infer_request()
        self._one_at_a_time = compiled.input(0).partial_shape.is_static

    def __call__(self, *batches: Batch) -> Floats32:
        if self._one_at_a_time:
            return np.concatenate([self._infer([item[None]]) for item in batches[0]])
        return self._infer(list(batches))

    def _infer(self, batches: list[Batch]) -> Floats32:
        output: Floats32 = self._request.infer(batches, share_inputs=True)[0]
        return output
