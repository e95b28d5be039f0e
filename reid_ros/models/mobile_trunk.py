"""The first stages of MobileNetV3, which the small shipped networks share."""

from typing import Any

import timm
from torch import nn


def mobile_trunk(stages: int, pretrained: bool = False) -> tuple[nn.Sequential, int]:
    """The layers and their last width. Stages 4 and 5 end at stride 16, and 6 at stride 32."""
    whole: Any = timm.create_model("mobilenetv3_large_100.ra_in1k", pretrained=pretrained)
    blocks = whole.blocks[:stages]
    return nn.Sequential(whole.conv_stem, whole.bn1, *blocks), blocks[-1][-1].conv_pwl.out_channels
