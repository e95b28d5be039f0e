"""Pictures that stay on torch's device, from their JPEG to the networks' inputs."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torchvision import io
from torchvision.ops import roi_align

from reid_ros.core.arrays import Pixels
from reid_ros.models.preprocessing import Preprocessing


@dataclass(frozen=True)
class DevicePicture:
    """A part of one picture of a stack. It has an array's shape, and is sliced like one."""

    stack: Tensor
    """(N, 3, H, W) RGB, in floats: `roi_align` takes its boxes in the pictures' own type."""
    index: int
    rows: range
    columns: range

    @property
    def shape(self) -> tuple[int, int, int]:
        return len(self.rows), len(self.columns), 3

    def __getitem__(self, part: tuple[slice, slice]) -> "DevicePicture":
        return replace(self, rows=self.rows[part[0]], columns=self.columns[part[1]])


def on_device(images: Sequence[bytes | Pixels], device: str) -> list[DevicePicture]:
    """From JPEGs and from decoded pictures. Raises RuntimeError for a JPEG that it can't read."""
    decoded = iter(_decoded([image for image in images if isinstance(image, bytes)], device))
    planes = [
        next(decoded)
        if isinstance(image, bytes)
        else torch.tensor(image, device=device).permute(2, 0, 1).flip(0)
        for image in images
    ]
    alike = defaultdict(list)
    for row, picture in enumerate(planes):
        alike[picture.shape].append(row)
    pictures = {}
    for (_, height, width), rows in alike.items():
        stack = torch.stack([planes[row] for row in rows]).float()
        for index, row in enumerate(rows):
            pictures[row] = DevicePicture(stack, index, range(height), range(width))
    return [pictures[row] for row in range(len(planes))]


def resampled(pictures: Sequence[DevicePicture], size: Preprocessing) -> Tensor:
    """What `Preprocessing.batch` makes of the same pictures."""
    size, groups = size.fitted(pictures[0].shape), defaultdict(list)
    for row, picture in enumerate(pictures):
        groups[id(picture.stack), size.shrinks_strongly(picture.shape)].append(row)
    device = pictures[0].stack.device
    batch = torch.empty(len(pictures), size.height, size.width, 3, dtype=torch.uint8, device=device)
    for (_, averaged), rows in groups.items():
        parts = [pictures[row] for row in rows]
        boxes = [
            (p.index, p.columns.start, p.rows.start, p.columns.stop, p.rows.stop) for p in parts
        ]
        crops = roi_align(
            parts[0].stack,
            torch.tensor(boxes, dtype=torch.float32, device=device),
            (size.height, size.width),
            sampling_ratio=-1 if averaged else 1,
            aligned=True,
        )
        batch[rows] = crops.round_().to(torch.uint8).flip(1).permute(0, 2, 3, 1)
    return batch


def _decoded(jpegs: list[bytes], device: str) -> list[Tensor]:
    if not jpegs:
        return []
    if not hasattr(io, "decode_jpeg"):  # torchvision has deprecated it.
        raise RuntimeError("this torchvision decodes no JPEGs")
    data = [torch.frombuffer(bytearray(jpeg), dtype=torch.uint8) for jpeg in jpegs]
    with warnings.catch_warnings(action="ignore"):
        return list(io.decode_jpeg(data, io.ImageReadMode.RGB, device))
