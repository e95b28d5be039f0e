"""How an ONNX network wants its pictures."""

from pathlib import Path
from typing import Any

import numpy as np

from reid_ros.errors import InputError
from reid_ros.models.onnx_network import picture_input
from training.importing.request import PixelScale, Request

_PASSING = ("Convert", "ConvertLike", "Identity")
_SCALING = ("Add", "Subtract", "Multiply", "Divide")
# Constants for bytes are about 60 to 255, or their inverses. Those for fractions are under 5.
_OF_BYTES = 16


def input_size(network: Any, request: Request) -> tuple[int, int] | None:
    """The width and height that the file or the user fixes."""
    *_, height, width = picture_input(network, Path(request.source)).partial_shape
    if not (width.is_static and height.is_static):
        return request.size
    size = width.get_length(), height.get_length()
    if request.size not in (None, size):
        raise InputError(
            f"{request.source} takes only {size[0]}x{size[1]}. "
            "Leave out --size, or export it for another."
        )
    return size


def inner_scale(network: Any, request: Request) -> PixelScale | None:
    """What the network takes if it normalizes its pictures itself, as fast-reid's do."""
    port = picture_input(network, Path(request.source))
    if port.element_type.is_integral():
        return "0-255"
    pending = [port]
    while pending:
        for target in pending.pop().get_target_inputs():
            node = target.get_node()
            kind = node.get_type_name()
            if kind in _PASSING and target.get_index() == 0:
                pending.append(node.output(0))
            elif kind in _SCALING:
                values = _constant(node.input_value(1 - target.get_index()).get_node())
                if values is not None and values.size in (1, 3):
                    size = float(np.abs(values).max())
                    large = size < 1 / _OF_BYTES if kind == "Multiply" else size > _OF_BYTES
                    return "0-255" if large else "0-1"
    return None


def _constant(node: Any) -> Any:
    while node.get_type_name() in (*_PASSING, "Reshape", "Unsqueeze"):
        node = node.input_value(0).get_node()
    return node.get_data() if node.get_type_name() == "Constant" else None
