"""A small classifier of the side from which a vehicle is seen."""

from torch import Tensor, nn

from reid_ros.labels import VIEWPOINTS
from reid_ros.models.mobile_trunk import WIDTHS, mobile_trunk


class Network(nn.Module):
    """(N, 3, H, W) pictures to (N, 3) logits of VIEWPOINTS."""

    def __init__(self, stages: int, pretrained: bool = False) -> None:
        super().__init__()
        self.trunk = mobile_trunk(stages, pretrained)
        self.head = nn.Sequential(
            nn.Conv2d(WIDTHS[stages], 192, 1),
            nn.ReLU(),
            nn.AdaptiveAvgPool2d(1),
            nn.Flatten(),
            nn.Linear(192, len(VIEWPOINTS)),
        )

    def forward(self, pictures: Tensor) -> Tensor:
        logits: Tensor = self.head(self.trunk(pictures))
        return logits
