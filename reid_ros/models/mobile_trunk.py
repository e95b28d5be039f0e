"""The first stages of MobileNetV3, which the small shipped networks share."""

from typing import Any

import timm
from torch import nn

WIDTHS = (16, 16, 24, 40, 80, 112, 160, 960)
"""The channels after the stem and after each stage. Stages 4 and 5 have a stride of 16."""


def mobile_trunk(stages: int, pretrained: bool = False) -> nn.Sequential:
    """The stem, and then one module for each stage."""
    whole: Any = timm.create_model("mobilenetv3_large_100.ra_in1k", pretrained=pretrained)
    return nn.Sequential(nn.Sequential(whole.conv_stem, whole.bn1), *whole.blocks[:stages])
