"""Whether two descriptors of length 1, or two means of such, show one vehicle."""

import torch
from torch import Tensor, nn


class Network(nn.Module):
    """Two (P, width) batches to (P,) logits, the same in either order.

    The logit rises with the cosine. How fast, and from where, depends on the two lengths, which
    tell a single crop from the mean of a track.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.input_widths = [width, width]
        self.curve = nn.Sequential(nn.Linear(2, 8), nn.Tanh(), nn.Linear(8, 3))

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        first, second = (side.square().sum(1).sqrt().clamp(min=1e-6) for side in (a, b))
        cosine = (a * b).sum(1) / (first * second)
        lengths = torch.stack([torch.minimum(first, second), torch.maximum(first, second)], dim=1)
        offset, slope, bend = self.curve(4 * (1 - lengths)).unbind(1)
        rise = nn.functional.softplus(slope) * cosine
        rise = rise + nn.functional.softplus(bend) * cosine.clamp(min=0) ** 3
        logits: Tensor = 4 * (offset + rise)
        return logits
