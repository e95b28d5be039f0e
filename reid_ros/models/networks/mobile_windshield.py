"""A small regressor of the box of the glass that faces the camera."""

import torch
from torch import Tensor, nn

from reid_ros.models.mobile_trunk import WIDTHS, mobile_trunk

_STRIDE = 16


class Network(nn.Module):
    """(N, 3, size, size) pictures to (N, 5): left, top, right, bottom and a probability."""

    def __init__(self, stages: int, size: int) -> None:
        super().__init__()
        self.trunk = mobile_trunk(stages)
        self.head = nn.Sequential(
            nn.Conv2d(WIDTHS[stages], 32, 1),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(32 * (size // _STRIDE) ** 2, 128),
            nn.ReLU(),
            nn.Linear(128, 5),
        )

    def forward(self, pictures: Tensor) -> Tensor:
        return torch.sigmoid(self.head(self.trunk(pictures)))
