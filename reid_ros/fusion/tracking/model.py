"""The fitted association model: the log-odds that a box shows a track's road user.

Its first stage judges each pair by itself, and its second judges it among its rivals.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load_file

from reid_ros.core.arrays import Floats32
from reid_ros.errors import InputError
from reid_ros.fusion.tracking import features, rivals
from reid_ros.models.bundle import Model

ARCHITECTURE = "association_perceptron"
_WIDE, _NARROW, _LAST = 96, 48, 32
LAYERS = {
    "first": (features.WIDTH, _WIDE),
    "second": (_WIDE, _NARROW),
    "alone": (_NARROW, 1),
    "pair": (_NARROW, _LAST),
    "rivals": (rivals.WIDTH, _LAST),
    "third": (_LAST, _LAST),
    "together": (_LAST, 1),
}
"""Each one's inputs and outputs. It has a `NAME_weight` of that shape, and a `NAME_bias`."""


def squashed(values: Floats32) -> Floats32:
    """Features as the model takes them: unchanged near 0, and their logarithm far from it."""
    sizes = np.abs(values)
    sizes += 1
    return np.copysign(np.log(sizes, out=sizes), values, out=sizes)


class AssociationModel:
    """It runs on NumPy's arrays, and on torch's tensors while it is being fitted."""

    def __init__(self, weights: Mapping[str, Any]) -> None:
        self._layers = {
            name: (weights[f"{name}_weight"], weights[f"{name}_bias"]) for name in LAYERS
        }

    @staticmethod
    def load(model: Model) -> "AssociationModel":
        shapes = {f"{name}_weight": shape for name, shape in LAYERS.items()}
        expected = shapes | {f"{name}_bias": shape[1:] for name, shape in LAYERS.items()}
        try:
            weights = load_file(model.weights) if model.weights else {}
        except SafetensorError:
            weights = {}
        if {name: values.shape for name, values in weights.items()} != expected:
            raise InputError(
                f"the association model in {model.folder} is damaged, or of a newer kind."
            )
        return AssociationModel(
            {name: values.astype(np.float32) for name, values in weights.items()}
        )

    def alone(self, inputs: Any) -> tuple[Any, Any]:
        """From squashed features: each pair's log-odds, and the summary that `among` takes."""
        summary = self._layer("second", self._layer("first", inputs).clip(min=0)).clip(min=0)
        return self._layer("alone", summary)[:, 0], summary

    def among(self, summary: Any, context: Any) -> Any:
        """The log-odds that decide. `context` is the pairs' rivals."""
        hidden = (self._layer("pair", summary) + self._layer("rivals", context / 4)).clip(min=0)
        step = self._layer("together", self._layer("third", hidden).clip(min=0))
        return context[:, 0] + step[:, 0]

    def _layer(self, name: str, inputs: Any) -> Any:
        weight, bias = self._layers[name]
        outputs = inputs @ weight
        outputs += bias
        return outputs
