"""An ONNX network on pictures, whatever its batch size and its input's type."""

import threading
from pathlib import Path
from typing import Any

import numpy as np

from reid_ros.core.arrays import Pixels
from reid_ros.errors import InputError
from reid_ros.models.onnx_file import cause_of, read_onnx
from reid_ros.models.onnx_layouts import DEPLOY_OUTPUTS, LOGITS_OUTPUTS, Outputs
from reid_ros.models.openvino_import import openvino
from reid_ros.models.openvino_runner import compiled
from reid_ros.models.preprocessing import Preprocessing
from reid_ros.models.runtime import Cores

SIZES_INPUT = "orig_target_sizes"
"""RT-DETR's second input, by which it scales its boxes."""
MASK_INPUT = "pixel_mask"


def picture_input(network: Any, path: Path) -> Any:
    inputs = [port for port in network.inputs if not port.names & {SIZES_INPUT, MASK_INPUT}]
    shape = inputs[0].partial_shape if len(inputs) == 1 else None
    if shape is None or not shape.compatible(openvino.PartialShape([-1, 3, -1, -1])):
        found = ", ".join(f"{port.any_name} {port.partial_shape}" for port in network.inputs)
        raise InputError(
            f"{path} takes {found or 'nothing'}. Export it with one input of colour pictures, "
            "[batch,3,height,width]."
        )
    return inputs[0]


class OnnxNetwork:
    def __init__(self, path: Path, size: Preprocessing, cores: Cores) -> None:
        self._path, network = path, read_onnx(path)
        try:
            self._compiled = compiled(network, cores)
        except RuntimeError as error:
            raise InputError(f"OpenVINO can't compile {path}. ({cause_of(error)})") from None
        self._input = picture_input(self._compiled, path)
        batch = self._input.partial_shape[0]
        self._batch = batch.get_length() if batch.is_static else 1
        self._mean, self._std = (
            255 * np.array(values, np.float32)[:, None, None] for values in (size.mean, size.std)
        )
        self._own = threading.local()

    def __call__(self, pictures: Pixels) -> list[Outputs]:
        """(N, H, W, 3) BGR bytes to each picture's outputs."""
        outputs: list[Outputs] = []
        for start in range(0, len(pictures), self._batch):
            part = pictures[start : start + self._batch]
            whole = self._infer(part[np.arange(self._batch) % len(part)])
            if any(values.shape[:1] != (self._batch,) for values in whole.values()):
                raise InputError(
                    f"{self._path}'s outputs don't have one entry for each picture. "
                    "Export it without its postprocessing."
                )
            outputs += [{name: of[row] for name, of in whole.items()} for row in range(len(part))]
        return outputs

    def _infer(self, pictures: Pixels) -> Outputs:
        if not hasattr(self._own, "request"):
            self._own.request = self._compiled.create_infer_request()
        count, height, width, _ = pictures.shape
        planes = pictures[..., ::-1].transpose(0, 3, 1, 2).astype(np.float32, order="C")
        planes -= self._mean
        planes /= self._std
        inputs = []
        for port in self._compiled.inputs:
            values: Any = planes
            if SIZES_INPUT in port.names:
                values = np.tile([width, height], (count, 1))
            elif MASK_INPUT in port.names:
                sides = zip(port.partial_shape, (count, height, width), strict=True)
                values = np.ones([s.get_length() if s.is_static else own for s, own in sides])
            inputs.append(values.astype(port.element_type.to_dtype(), copy=False))
        try:
            results = self._own.request.infer(inputs, share_inputs=True)
        except RuntimeError as error:
            raise InputError(
                f"{self._path} fails on a picture of {width}x{height}. Import it with the --size "
                f"that it was exported for. ({cause_of(error)})"
            ) from None
        return {_name(port): values.astype(np.float32) for port, values in results.items()}


def _name(output: Any) -> str:
    """OpenVINO gives an output the names of the operations that it has merged, too."""
    return str(min(output.names & {*DEPLOY_OUTPUTS, *LOGITS_OUTPUTS}, default=output.any_name))
