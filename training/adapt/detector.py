"""Fits the small detector to the cleaned labels."""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression
from torch import Tensor
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

from reid_ros.arrays import Floats32, Pixels
from reid_ros.boxes import areas, assign, centres, corners, intersections, ious
from reid_ros.errors import InputError
from reid_ros.models.networks.centre_point_detector import STRIDE, Network, cell_boxes
from reid_ros.models.preprocessing import Preprocessing
from reid_ros.models.weights import Normalize
from reid_ros.perception.detector import detections_of
from training.adapt.collage import HEIGHT, WIDTH, Collages
from training.adapt.labels import Labels
from training.job import Job
from training.loop import Batch
from training.shipped.schedule import Schedule, fit_on_draws

_BATCH = 8
# They cost most of the time, and edges and textures are the same at every site.
_FROZEN_STAGES = 3
_CELLS = (np.mgrid[: WIDTH // STRIDE, : HEIGHT // STRIDE].T + 0.5) * STRIDE
_SIGMAS_PER_SIDE = 6
_MIN_SIGMA_PX = 0.5 * STRIDE
_BOX_WEIGHT, _LABEL_WEIGHT = 3.0, 0.1
_WEAKEST_PEAK = 0.08
_FOUND_IOU = 0.4


def fit_detector(collages: Collages, size: Preprocessing, schedule: Schedule, job: Job) -> Network:
    try:
        network = Network(pretrained=True)
    except OSError:
        raise InputError(
            "MobileNetV3's weights can't be loaded. Run `reid fetch` online."
        ) from None
    frozen = network.maps.trunk[:_FROZEN_STAGES].requires_grad_(False)
    normalize = Normalize(size).to(job.device)

    def draw(rng: np.random.Generator) -> Batch:
        pictures, labels = zip(*(collages.draw(rng) for _ in range(_BATCH)), strict=True)
        return np.array(pictures), np.array([targets_of(each) for each in labels])

    def loss(pictures: Tensor, targets: Tensor) -> Tensor:
        frozen.eval()
        inputs = normalize(pictures).contiguous(memory_format=torch.channels_last)
        return detection_loss(network.maps(inputs).float(), targets)

    fit_on_draws(network, draw, loss, schedule, job, "detector")
    return network


def targets_of(labels: Labels) -> Floats32:
    """(rows, columns, 8) the heat and its weight, the box's weight, its corners and its label."""
    targets = np.zeros((*_CELLS.shape[:2], 8), np.float32)
    targets[..., 1] = 1
    edges = corners(labels.boxes[labels.weights == 0])
    inside = (_CELLS[..., None, :] > edges[:, :2]) & (_CELLS[..., None, :] < edges[:, 2:])
    targets[np.any(inside[..., 0] & inside[..., 1], axis=2), 1] = 0
    known = labels[labels.weights > 0]
    if not len(known):
        return targets
    sigmas = np.maximum(known.boxes[:, 2:] / _SIGMAS_PER_SIDE, _MIN_SIGMA_PX)
    heats = np.exp(-0.5 * (((_CELLS[..., None, :] - centres(known.boxes)) / sigmas) ** 2).sum(3))
    heats /= heats.max(axis=(0, 1))
    masses, owners, heat = heats.sum(axis=(0, 1)), heats.argmax(axis=2), heats.max(axis=2)
    near = heat > 0.03
    targets[..., 0] = heat
    # A large vehicle counts for more than a small one, but not by its area.
    targets[near, 1] = np.sqrt(2 / masses[owners[near]]).clip(max=1)
    targets[..., 2] = near * heat * (known.weights * masses**-0.7)[owners]
    targets[..., 3:7], targets[..., 7] = corners(known.boxes)[owners], known.labels[owners]
    return targets


def detection_loss(maps: Tensor, targets: Tensor) -> Tensor:
    heat, judged, weights = targets[..., :3].unbind(3)
    logits = maps[:, 0]
    entropy = functional.binary_cross_entropy_with_logits(logits, heat, reduction="none")
    centre = (judged * entropy * (logits.sigmoid() - heat) ** 2).sum()
    near = weights > 0
    wanted = targets[near]
    boxes = generalized_box_iou_loss(cell_boxes(maps).permute(0, 2, 3, 1)[near], wanted[:, 3:7])
    kinds = functional.cross_entropy(
        maps[:, 5:].permute(0, 2, 3, 1)[near], wanted[:, 7].long(), reduction="none"
    )
    shape = (weights[near] * (_BOX_WEIGHT * boxes + _LABEL_WEIGHT * kinds)).sum()
    total: Tensor = (2 * centre + shape) / (weights.sum() + _BATCH)
    return total


def calibrate(
    network: Network, size: Preprocessing, pictures: Sequence[Pixels], labels: Sequence[Labels]
) -> None:
    """Makes its scores the probability of a vehicle, on pictures that it hasn't learnt from."""
    model = torch.nn.Sequential(Normalize(size), network).cpu().eval()
    network.peaks.calibration = torch.tensor([1.0, 0.0])
    scores, right = [], []
    for picture, known in zip(pictures, labels, strict=True):
        with torch.no_grad():
            output = model(torch.as_tensor(picture[None]))[0].numpy()
        found = detections_of(output, size.width, size.height, _WEAKEST_PEAK)
        fits = ious(found.boxes, known.vehicles)
        hit = np.isin(np.arange(len(found)), assign(-fits, fits > _FOUND_IOU)[0])
        unchecked = intersections(found.boxes, known.boxes[known.weights == 0])
        judged = hit | ~(unchecked > areas(found.boxes)[:, None] / 2).any(axis=1)
        scores += found.scores[judged].tolist()
        right += hit[judged].tolist()
    # A sure hit and a sure miss at the scale's ends keep the fit sane on any sample.
    logits = torch.tensor([*scores, 0.9, _WEAKEST_PEAK]).logit(1e-4).numpy()
    fit = LogisticRegression().fit(logits[:, None], [*right, True, False])
    network.peaks.calibration = torch.tensor([max(fit.coef_[0, 0], 1), fit.intercept_[0]]).float()
