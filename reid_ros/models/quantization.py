"""int8 for a network's convolutions.

As a program, from one .xml file to another, it needs no data to ship or download.
"""

import logging
import sys
from contextlib import redirect_stdout
from io import StringIO
from typing import Any

import cv2
import numpy as np

from reid_ros.core.arrays import Pixels
from reid_ros.models.openvino_import import import_nncf, openvino

_PICTURES = 6
_LEAVES = 6000
# Attention, the small detector's outputs, and a descriptor's pooling and scaling.
_SENSITIVE = [
    r".*_model_(en|de)coder_.*",
    r".*_(peaks|output|attention|head)_.*",
    r"in_1__.*",
]


def quantized(model: Any, batches: list[Pixels]) -> Any:
    """The OpenVINO model in int8, with the ranges that these inputs drive it through."""
    nncf = import_nncf()
    nncf.set_log_level(logging.ERROR)
    with redirect_stdout(StringIO()):
        return nncf.quantize(
            model,
            nncf.Dataset(batches),
            subset_size=len(batches),
            ignored_scope=nncf.Scope(types=["MatMul"], patterns=_SENSITIVE, validate=False),
        )


def _dead_leaves(random: np.random.Generator, width: int, height: int) -> Pixels:
    """Piled shapes of all sizes, which drive a network through the ranges that photographs do."""
    picture = np.full((height, width, 3), random.integers(0, 255, 3), np.uint8)
    brightness, contrast = random.uniform(60, 180), random.uniform(25, 70)
    for radius in np.sort(random.uniform(300**-2, 3**-2, _LEAVES)) ** -0.5:
        colour = brightness + contrast * (random.normal() + random.normal(0, 1 / 3, 3))
        centre = random.uniform(0, width), random.uniform(0, height)
        sides = 2 * radius * random.uniform(1, 4), 2 * radius
        leaf = cv2.boxPoints((centre, sides, random.uniform(0, 180))).astype(np.int32)
        cv2.fillConvexPoly(picture, leaf, colour.clip(0, 255).tolist(), cv2.LINE_AA)
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), random.uniform(0.4, 1.5)), np.uint8)


if __name__ == "__main__":
    # NNCF would import torch, for nothing.
    sys.modules["torch"] = None  # type: ignore[assignment]
    source, target, *sides = sys.argv[1:]
    floats = openvino.Core().read_model(source)
    width, height = map(int, sides)
    generator = np.random.default_rng(0)
    pictures = [_dead_leaves(generator, width, height)[None] for _ in range(_PICTURES)]
    openvino.save_model(quantized(floats, pictures), target, compress_to_fp16=False)
