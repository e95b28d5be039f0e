"""The association model's weights. Fusion runs them in NumPy, so this has no `forward`."""

import torch
from torch import nn


class Network(nn.ParameterDict):
    def __init__(self, layers: dict[str, tuple[int, int]]) -> None:
        """Each layer's inputs and outputs."""
        super().__init__()
        for name, (inputs, outputs) in layers.items():
            self[f"{name}_weight"] = nn.Parameter(torch.randn(inputs, outputs) / inputs**0.5)
            self[f"{name}_bias"] = nn.Parameter(torch.zeros(outputs))
