import warnings

import cv2
import numpy as np
import onnx
import pytest
import torch
from torch import nn

NAMES = {0: "dog", 1: "van", 2: "lorry"}
SIDE = 128


class RedFinder(nn.Module):
    """A dense head at YOLO's three strides. A cell that is wholly red is a van of its own size."""

    def __init__(self, layout):
        super().__init__()
        self.layout, self.classes = layout, nn.Conv2d(3, len(NAMES), 1)
        self.classes.weight.data.zero_()[1, :, 0, 0] = torch.tensor([100.0, -100, -100])
        self.classes.bias.data.fill_(-97)

    def forward(self, pictures, sizes=None):
        levels = []
        for stride in (8, 16, 32):
            scores = self.classes(nn.functional.avg_pool2d(pictures, stride)).sigmoid()
            ones = torch.ones_like(scores[:, :1])
            x, y = ((ones.cumsum(axis) - 0.5) * stride for axis in (3, 2))
            level = [x, y, ones * stride, ones * stride, scores * float(stride == 32)]
            levels.append(torch.cat(level, 1).flatten(2))
        rows = torch.cat(levels, 2).transpose(1, 2)
        if self.layout == "yolo":
            return rows.transpose(1, 2)
        if self.layout == "yolov5":
            rows = torch.cat([rows[..., :4], rows[..., 5:6], rows[..., 4:].sqrt()], 2)
            return rows.repeat(1, 3, 1)
        rows = rows[:, rows[0, :, 5].topk(10).indices]
        boxes, scores = rows[..., :4], rows[..., 4:]
        edges = torch.cat([boxes[..., :2] - boxes[..., 2:] / 2, boxes[..., :2] + 16], 2)
        fractions, (best, classes) = boxes / SIDE, scores.max(2, keepdim=True)
        if self.layout == "rtdetr-deploy":
            return classes[..., 0], edges / SIDE * sizes.repeat(1, 2)[:, None], best[..., 0]
        return {
            "end-to-end": torch.cat([edges, best, classes.float()], 2),
            "rtdetr": torch.cat([fractions, scores], 2),
            "rtdetr-top": torch.cat([fractions, best, classes.float()], 2),
            "logits": ((scores / (1 - scores) + 1e-9).log(), fractions),
        }[self.layout]


@pytest.fixture
def exported(tmp_path):
    def export(network, inputs, name="model.onnx", metadata=None, **options):
        path = tmp_path / name
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(network.eval(), inputs, path, dynamo=False, **options)
        model = onnx.load(path)
        onnx.helper.set_model_props(model, {k: str(v) for k, v in (metadata or {}).items()})
        onnx.save(model, path)
        return str(path)

    return export


@pytest.fixture
def red_finder(exported):
    """Exports it with the names of inputs and outputs that each layout's own exporter gives."""

    def export(layout, batch=1, metadata=None, **options):
        inputs, names = (torch.zeros(batch, 3, SIDE, SIDE),), (["images"], ["output0"])
        if layout == "rtdetr-deploy":
            inputs += (torch.tensor([[SIDE, SIDE]]),)
            names = ["images", "orig_target_sizes"], ["labels", "boxes", "scores"]
        elif layout == "logits":
            names = ["pixel_values"], ["logits", "pred_boxes"]
        options |= {"input_names": names[0], "output_names": names[1]}
        metadata = {"names": NAMES} if metadata is None else metadata
        return exported(RedFinder(layout), inputs, metadata=metadata, **options)

    return export


@pytest.fixture
def street(tmp_path):
    """256x128, so that a letterbox of 128 halves it, and adds 32 rows above."""
    picture = np.full((128, 256, 3), 90, np.uint8)
    picture[64:, 128:192] = 0, 0, 255
    cv2.imwrite(str(tmp_path / "street.png"), picture)
    return picture
