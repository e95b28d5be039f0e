"""Converts a model from torch to OpenVINO's format."""

import warnings
from pathlib import Path

import torch

from reid_ros.atomic_file import atomic_file
from reid_ros.models.bundle import Model
from reid_ros.models.openvino_import import openvino
from reid_ros.models.weights import load_network, with_preprocessing


def convert(model: Model, path: Path) -> None:
    """Writes `path`, an .xml file, and the weights beside it."""
    network = load_network(model)
    if size := model.card.preprocessing:
        examples = [torch.zeros(2, size.height, size.width, 3, dtype=torch.uint8)]
    else:
        examples = [torch.zeros(2, width) for width in network.input_widths]
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        converted = openvino.convert_model(
            with_preprocessing(network, model.card),
            example_input=tuple(examples),
            input=[[-1, *example.shape[1:]] for example in examples],
        )
    with atomic_file(path) as xml, atomic_file(path.with_suffix(".bin")):
        openvino.save_model(converted, xml, compress_to_fp16=False)
