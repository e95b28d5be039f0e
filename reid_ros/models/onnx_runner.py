"""Runs an imported ONNX model, always on the CPU, so that it answers as our own networks do."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from reid_ros.core.arrays import Floats32, Pixels
from reid_ros.errors import InputError
from reid_ros.models.bundle import ONNX_EMBEDDING, Model
from reid_ros.models.onnx_layouts import LAYOUTS, candidates, main_output
from reid_ros.models.onnx_network import OnnxNetwork
from reid_ros.models.preprocessing import Picture
from reid_ros.models.runtime import Batch, Cores


class OnnxRunner:
    def __init__(self, model: Model, cores: Cores) -> None:
        assert model.weights
        assert model.card.preprocessing
        self._size, self._options = model.card.preprocessing, model.card.options
        self._describes = model.card.architecture == ONNX_EMBEDDING
        if not self._describes and self._options.get("layout") not in LAYOUTS:
            raise InputError(f"the detector in {model.folder} has an unknown layout. Is it newer?")
        self._network = OnnxNetwork(model.weights, self._size, cores)

    def __call__(self, *batches: Batch) -> Floats32:
        return self._descriptors(batches[0]) if self._describes else self._boxes(batches[0])

    def on_pictures(self, pictures: Sequence[Picture]) -> Floats32:
        if isinstance(pictures[0], np.ndarray):
            return self(self._size.batch(cast(Sequence[Pixels], pictures)))
        from reid_ros.models.device_pictures import resampled

        return self(resampled(cast(Any, pictures), self._size).cpu().numpy())

    def warm_up(self, count: int) -> None:
        """Every call is of one size, whatever the count."""
        self.on_pictures([self._size.blank()])

    def _descriptors(self, pictures: Pixels) -> Floats32:
        rows = np.array([main_output(outputs).ravel() for outputs in self._network(pictures)])
        return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(1e-12))

    def _boxes(self, pictures: Pixels) -> Floats32:
        options, (padded, corner) = self._options, self._size.padded(pictures)
        sides, inner = (np.tile(batch.shape[2:0:-1], 2) for batch in (padded, pictures))
        rows = []
        for outputs in self._network(padded):
            boxes, scores = LAYOUTS[options["layout"]](outputs, options["classes"], sides)
            rows.append(candidates((boxes - (*corner, 0, 0)) / inner, scores, options["labels"]))
        return np.array(rows)
