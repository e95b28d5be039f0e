"""torchvision's Faster R-CNN with a feature pyramid: the windshield detector of Katsaros et al."""

import torch
from timm.layers.norm_act import freeze_batch_norm_2d
from timm.models.resnet import ResNet
from torch import Tensor, nn
from torchvision.models.detection.backbone_utils import BackboneWithFPN
from torchvision.models.detection.faster_rcnn import FasterRCNN

from reid_ros.errors import InputError
from reid_ros.models.networks import embedding


class Network(nn.Module):
    """(N, 3, size, size) crops to (N, 5): the likeliest box's edges in 0..1, and its score."""

    reads_values = True

    def __init__(self, backbone: str, size: int, channels: int, proposals: int) -> None:
        super().__init__()
        resnet = embedding.Network(backbone).backbone
        if not isinstance(resnet, ResNet):
            raise InputError(f"the detector's backbone must be a ResNet, and {backbone} is not.")
        stages = resnet.feature_info[1:]
        pyramid = BackboneWithFPN(
            # A batch of four pictures is too small to estimate their statistics.
            freeze_batch_norm_2d(resnet),
            {stage["module"]: str(level) for level, stage in enumerate(stages)},
            [stage["num_chs"] for stage in stages],
            channels,
        )
        self._size = size
        self.detector = FasterRCNN(
            pyramid,
            num_classes=2,
            min_size=size,
            max_size=size,
            image_mean=[0.0] * 3,
            image_std=[1.0] * 3,
            rpn_post_nms_top_n_test=proposals,
            box_batch_size_per_image=proposals,
            box_score_thresh=0.0,
        )

    def detections(self, crops: Tensor) -> list[Tensor]:
        """For each crop, (M, 5) boxes with their scores, best first."""
        return [
            torch.cat([found["boxes"] / self._size, found["scores"][:, None]], 1)
            for found in self.detector(list(crops))
        ]

    def forward(self, crops: Tensor) -> Tensor:
        return torch.stack(
            [found[0] if len(found) else found.new_zeros(5) for found in self.detections(crops)]
        )
