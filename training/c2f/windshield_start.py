"""The windshield detector as it is before training, with its published weights."""

from collections.abc import Mapping
from typing import Literal

from torch import Tensor
from torchvision.models.detection import FasterRCNN_ResNet50_FPN_Weights

from reid_ros.errors import InputError
from reid_ros.models.bundle import ModelCard
from reid_ros.models.networks.faster_rcnn import Network
from training.backbones import new_embedding

Start = Literal["coco", "imagenet", "random"]


def load_coco_weights(network: Network, weights: Mapping[str, Tensor]) -> None:
    """Takes all but the classes' layer. The first class's box regression becomes ours."""
    own = network.detector.state_dict()
    fitted = dict(weights)
    for name in own:
        if ".cls_score." in name:
            fitted[name] = own[name]
        elif ".box_predictor.bbox_pred." in name:
            fitted[name] = weights[name][: len(own[name])]
    network.detector.load_state_dict(fitted)


def new_detector(card: ModelCard, start: Start) -> Network:
    network = Network(**card.options)
    body = network.detector.backbone.body
    if start == "random":
        return network
    if start == "imagenet":
        body.load_state_dict(new_embedding(card.options["backbone"], True).backbone.state_dict())
    else:
        try:
            weights = FasterRCNN_ResNet50_FPN_Weights.COCO_V1.get_state_dict(
                check_hash=True, weights_only=True
            )
        except (OSError, RuntimeError) as error:
            raise InputError(
                f"can't get torchvision's COCO weights: {error}. Check the connection, "
                "or change the setting 'start' to imagenet."
            ) from None
        load_coco_weights(network, weights)
    # As torchvision does when it fine-tunes.
    for early in (body.conv1, body.layer1):
        early.requires_grad_(False)
    return network
