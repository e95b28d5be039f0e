"""The detector of bundles that release 0.1 adapted to a site. It knows motor vehicles only."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from reid_ros.labels import MOTOR_VEHICLES
from reid_ros.models.mobile_trunk import WIDTHS, mobile_trunk
from reid_ros.models.networks.pyramid_detector import STRIDE, cell_boxes, conv_block

_STAGES = 4
_QUERIES = 100
_FINE, _COARSE = 48, 64


class Maps(nn.Module):
    """(N, 3, H, W) pictures to (N, 9, H / STRIDE, W / STRIDE).

    Each cell has the logit of being a centre, the logarithms of its distances to the box's left,
    top, right and bottom, and the labels' logits.
    """

    def __init__(self) -> None:
        super().__init__()
        self.trunk = mobile_trunk(_STAGES)
        # These gates average over the whole picture, which differs from the pieces it learns on.
        for block in self.trunk[3].children():
            block.se = nn.Identity()
        self.narrow = conv_block(WIDTHS[4], _COARSE, 1)
        self.context = nn.Sequential(
            conv_block(_COARSE, _COARSE, stride=2),
            conv_block(_COARSE, _COARSE),
            conv_block(_COARSE, _COARSE),
        )
        self.coarse = conv_block(_COARSE, _FINE)
        self.lateral = conv_block(WIDTHS[3], _FINE, 1)
        self.fine = conv_block(_FINE, _FINE)
        self.output = nn.Conv2d(_FINE, 5 + len(MOTOR_VEHICLES), 1)

    def forward(self, pictures: Tensor) -> Tensor:
        fine = self.trunk[:4](pictures)
        coarse = self.narrow(self.trunk[4](fine))
        coarse = coarse + functional.interpolate(self.context(coarse), coarse.shape[2:])
        fine = self.lateral(fine) + functional.interpolate(self.coarse(coarse), fine.shape[2:])
        maps: Tensor = self.output(self.fine(fine))
        return maps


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
    def __init__(self) -> None:
        super().__init__()
        self.maps = Maps()
        self.peaks = Peaks()

    def forward(self, pictures: Tensor) -> Tensor:
        found: Tensor = self.peaks(self.maps(pictures))
        return found
