"""Trains the detector."""

from functools import partial
from pathlib import Path
from typing import cast

import torch
from torch import Tensor, nn

from reid_ros.errors import InputError
from reid_ros.models.bundle import SHIPPED, Bundle, read_bundle
from reid_ros.models.networks.pyramid_detector import Network
from reid_ros.models.preprocessing import Preprocessing
from reid_ros.models.weights import Normalize, load_network
from training.detector.batches import Batches
from training.detector.loss import detection_loss
from training.job import Job
from training.muon import Muon
from training.shipped.schedule import Schedule, fit_on_draws


def starting_network(earlier: Bundle, from_imagenet: bool = False) -> Network:
    """The bundle's detector if it is of this architecture, or else the shipped one."""
    if from_imagenet:
        try:
            return Network(pretrained=True)
        except OSError:
            raise InputError("MobileNetV4's weights can't be downloaded.") from None
    model = read_bundle(SHIPPED)["detector"]
    if "detector" in earlier and earlier["detector"].card.architecture == model.card.architecture:
        model = earlier["detector"]
    return cast(Network, load_network(model))


def fit_detector(
    network: Network, batches: Batches, size: Preprocessing, schedule: Schedule, job: Job
) -> None:
    bfloat16 = job.device == "cpu" and "avx512_bf16" in Path("/proc/cpuinfo").read_text()
    # On a CPU, these gradients would cost as much as all the others, and ImageNet's filters do.
    network.maps.stem.requires_grad_(False)
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d) and layer.groups > 1:
            layer.requires_grad_(False)
            if bfloat16 and layer.stride != (1, 1):
                layer.forward = partial(_in_floats, layer)  # type: ignore[method-assign]
    normalize = Normalize(size).to(job.device)

    def loss(pictures: Tensor, targets: Tensor) -> Tensor:
        network.maps.stem.eval()
        inputs = normalize(pictures).contiguous(memory_format=torch.channels_last)
        with torch.autocast("cpu", torch.bfloat16, bfloat16):
            maps = network.maps(inputs)
        with torch.autocast(job.device, enabled=False):
            return detection_loss(maps, targets)

    fit_on_draws(network, batches.draw, loss, schedule, job, "detector", Muon)


def _in_floats(layer: nn.Conv2d, maps: Tensor) -> Tensor:
    """A strided depthwise convolution's backward pass is ten times slower in bfloat16."""
    with torch.autocast("cpu", enabled=False):
        return nn.Conv2d.forward(layer, maps.float()).to(maps.dtype)
