"""The card of an ONNX embedding."""

from pathlib import Path

import numpy as np

from reid_ros.core.arrays import Pixels
from reid_ros.core.limits import MAX_DESCRIPTOR_WIDTH
from reid_ros.errors import InputError
from reid_ros.models.bundle import ONNX_EMBEDDING, ModelCard
from reid_ros.models.onnx_file import read_onnx
from reid_ros.models.onnx_layouts import main_output
from reid_ros.models.onnx_network import OnnxNetwork
from reid_ros.models.runtime import ALL_CORES
from training.importing.onnx_input import inner_scale, input_size
from training.importing.request import Request, preprocessing


def onnx_embedding_card(request: Request, crop: Pixels, notes: list[str]) -> ModelCard:
    path = Path(request.source)
    network = read_onnx(path)
    if (sides := input_size(network, request)) is None:
        raise InputError(f"{path} takes any size. Give the one it learnt at, as --size 256x256.")
    inner = inner_scale(network, request)
    size = preprocessing(*sides, pixels := request.pixels or inner or "imagenet")
    [outputs] = OnnxNetwork(path, size, ALL_CORES)(size.batch([crop]))
    descriptor = np.squeeze(main_output(outputs))
    if descriptor.ndim != 1 or len(descriptor) > MAX_DESCRIPTOR_WIDTH:
        raise InputError(
            f"{path} gives {list(main_output(outputs).shape)} for a picture, and a descriptor is "
            f"one row of up to {MAX_DESCRIPTOR_WIDTH} values. A detector needs --role detector."
        )
    reason = "It normalizes them itself." if inner else "It doesn't normalize them itself."
    notes.append(f"{len(descriptor)} values, from pixels of {pixels}. {reason}")
    return ModelCard(
        architecture=ONNX_EMBEDDING,
        options={"name": request.name, "width": len(descriptor)},
        preprocessing=size,
        weights="embedding.onnx",
    )
