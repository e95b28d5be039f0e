"""A random forest on pairs, held as tensors: the RF of Thornton and Dey."""

import torch
from torch import Tensor, nn


def pair_features(a: Tensor, b: Tensor, class_counts: list[int] | None) -> Tensor:
    """Both descriptors side by side (LF), or two fields for each attribute (HLVF).

    With `class_counts`, a descriptor holds each attribute's class probabilities in turn, and the
    fields are whether the two agree, and their mean confidence. All zeros agree with nothing.
    """
    if class_counts is None:
        return torch.cat([a, b], 1)
    fields = []
    for first, second in zip(a.split(class_counts, 1), b.split(class_counts, 1), strict=True):
        one, other = first.max(1), second.max(1)
        known = (one.values > 0) & (other.values > 0)
        fields += [
            (known & (one.indices == other.indices)).float(),
            (one.values + other.values) / 2,
        ]
    return torch.stack(fields, 1)


class Network(nn.Module):
    """All trees' nodes stand in one list. A leaf is its own child, so a walk can't overshoot."""

    roots: Tensor
    feature: Tensor
    threshold: Tensor
    branches: Tensor
    probability: Tensor

    def __init__(
        self, width: int, trees: int, nodes: int, depth: int, class_counts: list[int] | None = None
    ) -> None:
        super().__init__()
        self.input_widths = [width, width]
        self._depth = depth
        self._class_counts = class_counts
        self.register_buffer("roots", torch.zeros(trees, dtype=torch.int64))
        self.register_buffer("feature", torch.zeros(nodes, dtype=torch.int64))
        self.register_buffer("threshold", torch.zeros(nodes))
        self.register_buffer("branches", torch.zeros(nodes, 2, dtype=torch.int64))
        self.register_buffer("probability", torch.zeros(nodes))

    def forward(self, a: Tensor, b: Tensor) -> Tensor:
        features = pair_features(a, b, self._class_counts)
        nodes = self.roots.expand(len(features), -1)
        for _ in range(self._depth):
            right = features.gather(1, self.feature[nodes]) > self.threshold[nodes]
            nodes = self.branches[nodes, right.long()]
        # A unanimous forest counts as half a tree short of certain, so the logit stays finite.
        return self.probability[nodes].mean(1).logit(eps=0.5 / (len(self.roots) + 1))
