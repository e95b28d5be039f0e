"""The first stages of MobileNetV3, which the small shipped networks share."""

from typing import Any

import timm
from huggingface_hub import try_to_load_from_cache
from torch import nn

_NAME = "mobilenetv3_large_100.ra_in1k"
WIDTHS = (16, 16, 24, 40, 80, 112, 160, 960)
"""The channels after the stem and after each stage. Stages 4 and 5 have a stride of 16."""


def timm_model(name: str, pretrained: bool) -> Any:
    # Asking the hub whether the cached weights are the newest would wait for the network.
    cached = try_to_load_from_cache(f"timm/{name}", "model.safetensors")
    source = {"file": cached} if isinstance(cached, str) else {}
    return timm.create_model(name, pretrained=pretrained, pretrained_cfg_overlay=source)


def mobile_trunk(stages: int, pretrained: bool = False) -> nn.Sequential:
    """The stem, and then one module for each stage."""
    whole = timm_model(_NAME, pretrained)
    return nn.Sequential(nn.Sequential(whole.conv_stem, whole.bn1), *whole.blocks[:stages])
