"""A small detector for one site: it marks vehicles' centres, and measures each box from there."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from reid_ros.labels import LABELS
from reid_ros.models.mobile_trunk import WIDTHS, mobile_trunk

STRIDE = 8
_STAGES = 4
_QUERIES = 100
_FINE, _COARSE = 48, 64


def _block(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU())


class Maps(nn.Module):
    """(N, 3, H, W) pictures to (N, 9, H / STRIDE, W / STRIDE).

    Each cell has the logit of being a centre, the logarithms of its distances to the box's left,
    top, right and bottom, and the labels' logits.
    """

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        self.trunk = mobile_trunk(_STAGES, pretrained)
        # These gates average over the whole picture, which differs from the pieces it learns on.
        for block in self.trunk[3].children():
            block.se = nn.Identity()
        self.narrow = _block(WIDTHS[4], _COARSE, 1)
        self.context = nn.Sequential(
            _block(_COARSE, _COARSE, stride=2), _block(_COARSE, _COARSE), _block(_COARSE, _COARSE)
        )
        self.coarse = _block(_COARSE, _FINE)
        self.lateral = _block(WIDTHS[3], _FINE, 1)
        self.fine = _block(_FINE, _FINE)
        self.output = nn.Conv2d(_FINE, 5 + len(LABELS), 1)
        nn.init.normal_(self.output.weight, std=0.01)
        self.output.bias = nn.Parameter(torch.tensor([-4.0, *[0.5] * 4, *[0.0] * len(LABELS)]))

    def forward(self, pictures: Tensor) -> Tensor:
        fine = self.trunk[:4](pictures)
        coarse = self.narrow(self.trunk[4](fine))
        coarse = coarse + functional.interpolate(self.context(coarse), coarse.shape[2:])
        fine = self.lateral(fine) + functional.interpolate(self.coarse(coarse), fine.shape[2:])
        maps: Tensor = self.output(self.fine(fine))
        return maps


def cell_boxes(maps: Tensor) -> Tensor:
    """(N, 4, rows, columns) the left, top, right and bottom of each cell's box, in pixels."""
    rows, columns = (torch.arange(side, device=maps.device) + 0.5 for side in maps.shape[2:])
    middles = torch.stack(torch.meshgrid(columns, rows, indexing="xy"))
    reach = maps[:, 1:5].clamp(max=6).exp()
    return STRIDE * torch.cat([middles - reach[:, :2], middles + reach[:, 2:]], dim=1)


class Peaks(nn.Module):
    """Maps to (N, queries, 8): a box's centre and size from 0 to 1, and each label's score."""

    calibration: Tensor

    def __init__(self) -> None:
        super().__init__()
        # The gain and the bias that turn a centre's logit into the log-odds of a vehicle.
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))

    def forward(self, maps: Tensor) -> Tensor:
        maps = maps.float()
        logits = maps[:, :1]
        peaks = torch.where(logits >= functional.max_pool2d(logits, 3, 1, 1), logits, -20)
        heights, cells = peaks.flatten(2).topk(_QUERIES)
        # A peak's neighbours vote on its box.
        votes = logits.sigmoid() ** 2 + 1e-9
        sums = functional.avg_pool2d(torch.cat([votes * cell_boxes(maps), votes], dim=1), 3, 1, 1)
        picked = torch.cat([sums, maps[:, 5:]], dim=1).flatten(2)
        picked = picked.gather(2, cells.expand(-1, picked.shape[1], -1))
        left, top, right, bottom = (picked[:, :4] / picked[:, 4:5]).unbind(1)
        height, width = (STRIDE * side for side in maps.shape[2:])
        boxes = [
            (left + right) / (2 * width),
            (top + bottom) / (2 * height),
            (right - left) / width,
            (bottom - top) / height,
        ]
        scores = (self.calibration[0] * heights + self.calibration[1]).sigmoid()
        rows = torch.cat([torch.stack(boxes, dim=1), scores * picked[:, 5:].softmax(1)], dim=1)
        return rows.transpose(1, 2)


class Network(nn.Module):
    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.maps = Maps(pretrained)
        self.peaks = Peaks()

    def forward(self, pictures: Tensor) -> Tensor:
        found: Tensor = self.peaks(self.maps(pictures))
        return found
