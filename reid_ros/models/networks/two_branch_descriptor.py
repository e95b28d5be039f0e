"""A vehicle's descriptor from two branches: one for its body, and one for its details."""

import torch
from torch import Tensor, nn

from reid_ros.models.mobile_trunk import WIDTHS, mobile_trunk
from reid_ros.models.networks import mobile_descriptor

_STRIPED_STAGES = (3, 5)
_SOFTNESS = 0.1


class Branches(nn.Module):
    """(N, 3, H, W) pictures to (N, sum(widths)) features.

    The body branch reads the picture at half its size, and learns what stays the same from every
    side. The detail branch keeps its ImageNet weights, which know real textures.
    """

    def __init__(self, body_width: int, pretrained: bool) -> None:
        super().__init__()
        self.body = mobile_descriptor.Network(5, body_width, pretrained)
        self.detail = mobile_trunk(len(WIDTHS) - 1, pretrained)
        self.widths = [2 * sum(WIDTHS[stage] for stage in _STRIPED_STAGES), WIDTHS[-1], body_width]

    def forward(self, pictures: Tensor) -> Tensor:
        maps, features = pictures, []
        for stage, layers in enumerate(self.detail):
            maps = layers(maps)
            if stage in _STRIPED_STAGES:
                features += [half.mean((2, 3)) for half in maps.chunk(2, dim=2)]
        body = self.body(nn.functional.avg_pool2d(pictures, 2))
        return torch.cat([*features, maps.mean((2, 3)), body], dim=1)


class Network(nn.Module):
    """(N, 3, H, W) pictures to (N, width) descriptors of length 1.

    The last element is the commonness: a soft maximum of the likeness to a cohort of other
    vehicles. A dark blur is like many of them, so its being like another blur proves little.
    """

    cohort: Tensor

    def __init__(self, width: int, body_width: int, cohort: int, pretrained: bool = False) -> None:
        super().__init__()
        self.branches = Branches(body_width, pretrained)
        self.projection = nn.Linear(sum(self.branches.widths), width - 1)
        self.register_buffer("cohort", torch.zeros(cohort, width - 1))

    def appearance(self, features: Tensor) -> Tensor:
        return nn.functional.normalize(self.projection(features))

    def forward(self, pictures: Tensor) -> Tensor:
        appearance = self.appearance(self.branches(pictures))
        likeness = (appearance @ self.cohort.T / _SOFTNESS).exp().mean(1, keepdim=True)
        return nn.functional.normalize(torch.cat([appearance, _SOFTNESS * likeness.log()], dim=1))
