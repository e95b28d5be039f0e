"""Fully connected layers on two concatenated descriptors: the NN of Thornton and Dey."""

import torch
from torch import Tensor, nn

from reid_ros.models.networks import perceptron


class Network(nn.Module):
    def __init__(self, width: int, hidden: list[int]) -> None:
        super().__init__()
        self.input_widths = [width, width]
        self.layers = perceptron.Network([2 * width, *hidden, 1], batch_norm=True)

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        logits: Tensor = self.layers(torch.cat([a, b], 1))
        return logits[:, 0]
