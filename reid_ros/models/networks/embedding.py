"""Any timm backbone as a descriptor of a picture."""

from typing import Any

import timm
from torch import Tensor, nn
from torch.nn import functional

from reid_ros.errors import InputError


class Network(nn.Module):
    """(N, 3, H, W) pictures to (N, width) descriptors.

    `width` adds a linear projection of the pooled features, and `normalize` scales each
    descriptor to length 1. `pretrained` downloads weights, so it belongs in no model card.
    """

    def __init__(
        self,
        backbone: str,
        width: int | None = None,
        normalize: bool = False,
        backbone_options: dict[str, Any] | None = None,
        pretrained: bool = False,
    ) -> None:
        super().__init__()
        # A prefix such as hf-hub: would make timm fetch a configuration.
        if ":" in backbone or not timm.is_model(backbone):
            raise InputError(f"'{backbone}' is not a timm model. Try resnet18 or densenet121.")
        self.backbone = timm.create_model(
            backbone, pretrained=pretrained, num_classes=0, **(backbone_options or {})
        )
        pooled = getattr(self.backbone, "head_hidden_size", self.backbone.num_features)
        assert isinstance(pooled, int)
        self.projection = nn.Linear(pooled, width) if width else nn.Identity()
        self.width = width or pooled
        self._normalize = normalize

    def forward(self, pictures: Tensor) -> Tensor:
        descriptors: Tensor = self.projection(self.backbone(pictures))
        return functional.normalize(descriptors) if self._normalize else descriptors
