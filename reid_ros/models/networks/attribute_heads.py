"""Describes a vehicle by its attributes: the HLVF of Thornton and Dey."""

import torch
from torch import Tensor, nn

from reid_ros.models.networks import embedding


class Network(nn.Module):
    """Pictures to each attribute's class probabilities, one attribute after the other."""

    def __init__(self, backbone: str, classes: dict[str, list[str]]) -> None:
        super().__init__()
        self.class_counts = [len(names) for names in classes.values()]
        self.features = embedding.Network(backbone)
        self.heads = nn.Sequential(
            nn.BatchNorm1d(self.features.width, affine=False),
            nn.Linear(self.features.width, sum(self.class_counts)),
        )

    def forward(self, pictures: Tensor) -> Tensor:
        logits = self.heads(self.features(pictures))
        return torch.cat([part.softmax(1) for part in logits.split(self.class_counts, 1)], 1)
