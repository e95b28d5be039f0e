"""Runs a model on the CPU in OpenVINO. It is converted once, and then loads without torch."""

import hashlib
import os
import threading
from pathlib import Path

from reid_ros.arrays import Floats32
from reid_ros.models.bundle import Model
from reid_ros.models.openvino_import import openvino
from reid_ros.models.runtime import Batch

# Raised whenever a change to a network or to the conversion outdates what is cached.
_CONVERSION_VERSION = 1


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "reid_ros"


class OpenVinoRunner:
    def __init__(self, model: Model) -> None:
        key = f"{model.hash} {model.card.cpu} {openvino.__version__} {_CONVERSION_VERSION}"
        path = cache_folder() / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.xml"
        if not path.exists():
            from reid_ros.models.openvino_conversion import convert

            convert(model, path)
        self._compiled = openvino.Core().compile_model(path, "CPU")
        self._request = self._compiled.create_infer_request()
        self._lock = threading.Lock()

    def __call__(self, *batches: Batch) -> Floats32:
        with self._lock:
            output: Floats32 = self._request.infer(list(batches), share_inputs=True)[0]
        return output
