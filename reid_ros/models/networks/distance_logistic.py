"""The simplest matcher: log-odds that fall in step with the descriptors' distance."""

import torch
from torch import Tensor, nn


class Network(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.input_widths = [width, width]
        self.line = nn.Linear(1, 1)

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        logits: Tensor = self.line(torch.sqrt((a - b).square().sum(1, keepdim=True)))
        return logits[:, 0]
