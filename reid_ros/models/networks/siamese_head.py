"""Whether two of `two_branch_descriptor`'s descriptors, or means of them, show one vehicle."""

import torch
from torch import Tensor, nn


class Network(nn.Module):
    """Two (P, width) batches to (P,) logits, the same in either order.

    The logit rises with the cosine between the appearances, less their commonness. How fast, and
    from where, also depends on their lengths, which tell a single crop from the mean of a track.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.input_widths = [width, width]
        self.discount = nn.Parameter(torch.tensor([0.7]))
        self.curve = nn.Sequential(nn.Linear(2, 8), nn.Tanh(), nn.Linear(8, 3))

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        first, second = (side[:, :-1].square().sum(1).sqrt().clamp(min=1e-6) for side in (a, b))
        cosine = (a[:, :-1] * b[:, :-1]).sum(1) / (first * second)
        excess = cosine - self.discount * (a[:, -1] + b[:, -1])
        lengths = torch.stack([torch.minimum(first, second), torch.maximum(first, second)], dim=1)
        offset, below, above = self.curve(4 * (1 - lengths)).unbind(1)
        rise = nn.functional.softplus(below) * excess.clamp(max=0)
        rise = rise + nn.functional.softplus(above) * excess.clamp(min=0)
        logits: Tensor = 4 * (offset + rise)
        return logits
