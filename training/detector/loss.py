"""The detector's loss. Each road user is assigned the cells near its centre that fit it best."""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import generalized_box_iou_loss

from reid_ros.models.networks.pyramid_detector import STRIDE, cell_boxes, paired_ious
from training.detector.labels import ANY_VEHICLE

_REACH_CELLS = 3
_MAX_CELLS = 12
_BOX_WEIGHT, _LABEL_WEIGHT = 2.0, 0.25
_DOUBTFUL_IOU = 0.25


def detection_loss(maps: Tensor, targets: Tensor) -> Tensor:
    """`targets` is (boxes, 7): the picture's index, the corners, the label and the weight."""
    flat = torch.cat([maps[:, :1], cell_boxes(maps), maps[:, 5:]], dim=1)
    flat = flat.permute(0, 2, 3, 1).flatten(0, 2)
    logits, boxes, sure = flat[:, 0], flat[:, 1:5], targets[targets[:, 6] > 0]
    with torch.no_grad():
        owners, cells, fits = _assigned(logits, boxes, sure, *maps.shape[2:])
        wanted = torch.zeros_like(logits).index_put_((cells,), fits)
        judged = _judged(boxes.view(len(maps), -1, 4), targets[targets[:, 6] == 0]).flatten()
        judged[cells] = True
    # The quality focal loss: a cell's score says how well its box fits.
    entropy = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
    presence = (judged * entropy * (logits.sigmoid() - wanted) ** 2).sum()
    edges = generalized_box_iou_loss(boxes[cells], sure[owners, 1:5])
    kinds = functional.cross_entropy(
        flat[cells, 5:], sure[owners, 5].long(), ignore_index=ANY_VEHICLE, reduction="none"
    )
    shape = (fits * sure[owners, 6] * (_BOX_WEIGHT * edges + _LABEL_WEIGHT * kinds)).sum()
    total: Tensor = (presence + shape) / (fits.sum() + len(maps))
    return total


def _assigned(
    logits: Tensor, boxes: Tensor, sure: Tensor, rows: int, columns: int
) -> tuple[Tensor, Tensor, Tensor]:
    """For each cell that gets a road user: its row of `sure`, the cell, and their boxes' IoU."""
    steps = torch.arange(-_REACH_CELLS, _REACH_CELLS + 1, device=sure.device)
    middles = (sure[:, None, 1:3] + sure[:, None, 3:5]) / (2 * STRIDE)
    places = middles.long() + torch.cartesian_prod(steps, steps)
    apart = (places + 0.5 - middles).abs()
    # The nearest cell is allowed even if the box is too small to hold its middle.
    allowed = apart <= ((sure[:, None, 3:5] - sure[:, None, 1:3]) / (2 * STRIDE)).clamp(min=0.5)
    allowed = (allowed & (places >= 0) & (places < places.new_tensor([columns, rows]))).all(2)
    cells = ((sure[:, :1].long() * rows + places[..., 1]) * columns + places[..., 0]) * allowed
    fits = paired_ious(boxes[cells], sure[:, None, 1:5]) * allowed
    entropy = functional.binary_cross_entropy_with_logits(logits[cells], fits, reduction="none")
    costs = entropy * (fits - logits[cells].sigmoid()) ** 2 - 3 * (fits + 1e-7).log()
    costs = costs + 10 ** (apart.norm(dim=2) - _REACH_CELLS) + 1e6 * ~allowed
    counts = fits.topk(_MAX_CELLS).values.sum(1, keepdim=True).round().clamp(min=1)
    owners, picks = ((costs.argsort(1).argsort(1) < counts) & allowed).nonzero(as_tuple=True)
    cells, costs, fits = cells[owners, picks], costs[owners, picks], fits[owners, picks]
    lowest = torch.full_like(logits, torch.inf).scatter_reduce(0, cells, costs, "amin")
    won = costs <= lowest[cells]
    return owners[won], cells[won], fits[won]


def _judged(boxes: Tensor, doubtful: Tensor) -> Tensor:
    """(N, cells) false where a cell's box is about that of a doubtful road user."""
    pictures = doubtful[:, 0].long()
    excused = paired_ious(boxes[pictures], doubtful[:, None, 1:5]) > _DOUBTFUL_IOU
    return torch.zeros_like(boxes[..., 0]).index_add_(0, pictures, excused.float()) == 0
