"""Fully connected layers on a descriptor: the viewpoint classifier of Katsaros et al."""

from itertools import pairwise

from torch import nn


class Network(nn.Sequential):
    """(N, widths[0]) descriptors to (N, widths[-1]) logits."""

    def __init__(self, widths: list[int], batch_norm: bool = False) -> None:
        super().__init__()
        self.input_widths = widths[:1]
        for inputs, outputs in pairwise(widths[:-1]):
            self.append(nn.Linear(inputs, outputs))
            self.append(nn.ReLU())
            if batch_norm:
                self.append(nn.BatchNorm1d(outputs))
        self.append(nn.Linear(widths[-2], widths[-1]))
