"""Converts a model from torch to OpenVINO's format."""

import warnings
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from reid_ros.models.bundle import Model
from reid_ros.models.openvino_import import openvino
from reid_ros.models.quantization import quantized
from reid_ros.models.weights import load_network, with_preprocessing

_LARGE_PIXELS = 400 * 400


def convert(model: Model, path: Path) -> None:
    """Writes `path`, an .xml file, and the weights beside it."""
    network, size = load_network(model), model.card.preprocessing
    # A fixed shape runs faster, and a large picture fills the processor without a batch.
    fixed = size is not None and size.width * size.height > _LARGE_PIXELS
    if size:
        examples = [torch.zeros(1 if fixed else 2, size.height, size.width, 3, dtype=torch.uint8)]
    else:
        examples = [torch.zeros(2, width) for width in network.input_widths]  # type: ignore[union-attr]
    # NNCF draws progress bars on standard output, which may be a result.
    with warnings.catch_warnings(action="ignore"), torch.no_grad(), redirect_stdout(StringIO()):
        converted = openvino.convert_model(
            with_preprocessing(network, model.card),
            example_input=tuple(examples),
            input=[[1 if fixed else -1, *example.shape[1:]] for example in examples],
        )
        if size and model.card.cpu == "openvino_int8":
            converted = quantized(converted, size)
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as drafts:
        openvino.save_model(converted, Path(drafts, path.name), compress_to_fp16=False)
        # The .xml comes last, since its presence tells other processes that the model is whole.
        for final in (path.with_suffix(".bin"), path):
            Path(drafts, final.name).replace(final)
