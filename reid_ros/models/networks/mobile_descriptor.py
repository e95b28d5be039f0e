"""A small descriptor of a picture."""

from torch import Tensor, nn

from reid_ros.models.mobile_trunk import WIDTHS, mobile_trunk

_HIDDEN = 384


class Network(nn.Module):
    """(N, 3, H, W) pictures to (N, width) descriptors of length 1."""

    def __init__(self, stages: int, width: int, pretrained: bool = False) -> None:
        super().__init__()
        self.trunk = mobile_trunk(stages, pretrained)
        self.widen = nn.Sequential(
            nn.Conv2d(WIDTHS[stages], _HIDDEN, 1, bias=False), nn.BatchNorm2d(_HIDDEN), nn.ReLU()
        )
        self.attention = nn.Conv2d(_HIDDEN, 2, 1)
        self.head = nn.Sequential(nn.BatchNorm1d(2 * _HIDDEN), nn.Linear(2 * _HIDDEN, width))

    def forward(self, pictures: Tensor) -> Tensor:
        features = self.widen(self.trunk(pictures))
        weights = self.attention(features).flatten(2).softmax(2)
        pooled = weights @ features.flatten(2).transpose(1, 2)
        return nn.functional.normalize(self.head(pooled.flatten(1)))
