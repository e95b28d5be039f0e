"""The default detector: MobileNetV4 under a feature pyramid, with one anchor-free head."""

from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from reid_ros.labels import LABELS
from reid_ros.models.mobile_trunk import timm_model

_BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
STRIDE = 8
_CANDIDATES, _QUERIES = 768, 150
_FINE, _MIDDLE, _COARSE = 64, 96, 128
_SAME_IOU = 0.55
_VALUES = 5 + len(LABELS)
_NEVER = -30.0


def conv_block(inputs: int, outputs: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def _merged(fine: Tensor, coarse: Tensor) -> Tensor:
    doubled = functional.interpolate(coarse, scale_factor=2.0)
    return fine + doubled[:, :, : fine.shape[2], : fine.shape[3]]


class Maps(nn.Module):
    """(N, 3, H, W) pictures to (N, 11, H / STRIDE, W / STRIDE).

    Each cell has the logit of a road user, the logarithms of its distances to that one's left,
    top, right and bottom, and the labels' logits.
    """

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        whole: Any = timm_model(_BACKBONE, pretrained)
        self.stem = nn.Sequential(whole.conv_stem, whole.bn1, whole.blocks[0])
        self.stages = nn.ModuleList(whole.blocks[1:4])
        self.coarse = conv_block(_COARSE, _MIDDLE)
        self.middle_lateral = conv_block(_MIDDLE, _MIDDLE, 1)
        self.middle = nn.Sequential(conv_block(_MIDDLE, _MIDDLE), conv_block(_MIDDLE, _FINE))
        self.fine_lateral = conv_block(_FINE, _FINE)
        self.fine = nn.Sequential(conv_block(_FINE, _FINE), conv_block(_FINE, _FINE))
        self.output = nn.Conv2d(_FINE, _VALUES, 1)
        nn.init.normal_(self.output.weight, std=0.01)
        self.output.bias = nn.Parameter(torch.tensor([-4.0, *[0.7] * 4, *[0.0] * len(LABELS)]))

    def forward(self, pictures: Tensor) -> Tensor:
        fine = self.stages[0](self.stem(pictures))
        middle = self.stages[1](fine)
        coarse = self.coarse(self.stages[2](middle))
        middle = self.middle(_merged(self.middle_lateral(middle), coarse))
        fine = self.fine(_merged(self.fine_lateral(fine), middle))
        # Half precision would round a large box's edges by whole pixels.
        device = fine.device.type
        halved = torch.is_autocast_enabled(device)
        with torch.autocast(device, enabled=False) if halved else nullcontext():
            maps: Tensor = self.output(fine.to(self.output.weight.dtype))
        return maps


def cell_boxes(maps: Tensor) -> Tensor:
    """(N, 4, rows, columns) the left, top, right and bottom of each cell's box, in pixels."""
    rows, columns = (torch.arange(side, device=maps.device) + 0.5 for side in maps.shape[2:])
    middles = torch.stack(torch.meshgrid(columns, rows, indexing="xy"))
    reach = maps[:, 1:5].clamp(max=6).exp()
    return STRIDE * torch.cat([middles - reach[:, :2], middles + reach[:, 2:]], dim=1)


def paired_ious(a: Tensor, b: Tensor) -> Tensor:
    """Of corners in the last dimension. The other dimensions broadcast."""
    shared = (a[..., 2:].minimum(b[..., 2:]) - a[..., :2].maximum(b[..., :2])).clamp(min=0)
    both, first, second = (
        sides[..., 0] * sides[..., 1]
        for sides in (shared, a[..., 2:] - a[..., :2], b[..., 2:] - b[..., :2])
    )
    return both / (first + second - both + 1e-6)


class Peaks(nn.Module):
    """Maps to (N, queries, 10): a box's centre and size from 0 to 1, and each label's score."""

    calibration: Tensor

    def __init__(self) -> None:
        super().__init__()
        # The gain and the bias that turn a cell's logit into the log-odds of a road user.
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))

    def forward(self, maps: Tensor) -> Tensor:
        maps = maps.float()
        rows, columns = maps.shape[2:]
        table = torch.cat([maps[:, :1], cell_boxes(maps), maps[:, 5:]], dim=1).flatten(2)
        # A tiny picture has too few cells, and is padded.
        logits, cells = functional.pad(table[:, 0], (0, _CANDIDATES), value=_NEVER).topk(
            _CANDIDATES
        )
        near = torch.arange(9, device=maps.device)
        down = (cells[..., None] // columns + near // 3 - 1).clamp(min=0).clamp(max=rows - 1)
        across = (cells[..., None] % columns + near % 3 - 1).clamp(min=0).clamp(max=columns - 1)
        places = (down * columns + across).flatten(1)[:, None].expand(-1, _VALUES, -1)
        voters = table.gather(2, places).transpose(1, 2).reshape(-1, _CANDIDATES, 9, _VALUES)
        # Only neighbours that show the same road user compete, so small ones may stand close.
        agree = paired_ious(voters[..., 1:5], voters[:, :, 4:5, 1:5]) > _SAME_IOU
        beaten = (agree & (voters[..., 0] > logits[..., None])).any(dim=2)
        heights, peaks = torch.where(beaten, _NEVER, logits).topk(_QUERIES)
        # They also vote on its box and its label.
        votes = agree * voters[..., 0].sigmoid() ** 2 + 1e-9 * (near == 4)
        means = ((votes / votes.sum(2, keepdim=True))[:, :, None] @ voters)[:, :, 0]
        means = means.gather(1, peaks[..., None].expand(-1, -1, _VALUES))
        left, top, right, bottom = (means[..., 1:5] / STRIDE).unbind(2)
        boxes = [
            (left + right) / (2 * columns),
            (top + bottom) / (2 * rows),
            (right - left) / columns,
            (bottom - top) / rows,
        ]
        scores = (self.calibration[0] * heights + self.calibration[1]).sigmoid()[..., None]
        return torch.cat([torch.stack(boxes, dim=2), scores * means[..., 5:].softmax(2)], dim=2)


class Network(nn.Module):
    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.maps = Maps(pretrained)
        self.peaks = Peaks()

    def forward(self, pictures: Tensor) -> Tensor:
        found: Tensor = self.peaks(self.maps(pictures))
        return found
