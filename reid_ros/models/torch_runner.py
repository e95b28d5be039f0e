"""Runs a model in torch: on CUDA in half precision, a whole batch at a time."""

from collections.abc import Callable, Sequence
from typing import cast

import torch
from torch import Tensor, nn

from reid_ros.core.arrays import Floats32, Pixels
from reid_ros.models.bundle import Model
from reid_ros.models.cuda_graphs import CudaGraphs
from reid_ros.models.device_pictures import DevicePicture, on_device, resampled
from reid_ros.models.preprocessing import Picture
from reid_ros.models.runtime import Batch, Device, padded_size
from reid_ros.models.weights import load_network, with_preprocessing


def cuda_fault() -> str | None:
    """Why torch can't compute on a GPU here, or None if it can."""
    if torch.version.cuda is None:
        return "this torch was built without CUDA"
    try:
        (torch.ones(1, device="cuda") + 1).item()
    except RuntimeError as error:
        return f"torch can't use CUDA ({str(error).splitlines()[0].rstrip('. ')})"
    return None


class TorchRunner:
    def __init__(self, model: Model, device: Device, half: bool | None = None) -> None:
        self._device, self._size = device, model.card.preprocessing
        # Heads on descriptors are tiny, and a forest's thresholds need all their digits.
        self._half = device == "cuda" and bool(self._size) if half is None else half
        network = load_network(model)
        self._network = with_preprocessing(network, model.card).to(device)
        self._replayed: Callable[[Tensor], Tensor] = self._forward
        # A network that branches on its values, or sizes its output by them, can't be replayed.
        self._steady = bool(self._size) and not getattr(network, "reads_values", False)
        if device == "cuda" and self._steady:
            self._network.to(memory_format=torch.channels_last)
            self._replayed = CudaGraphs(self._forward)

    @torch.inference_mode()
    def __call__(self, *batches: Batch) -> Floats32:
        inputs = [torch.tensor(batch, device=self._device) for batch in batches]
        output: Floats32 = self._forward(*inputs).cpu().numpy()
        return output

    @torch.inference_mode()
    def on_pictures(self, pictures: Sequence[Picture]) -> Floats32:
        assert self._size is not None
        if not isinstance(pictures[0], DevicePicture):
            return self(self._size.batch(cast(Sequence[Pixels], pictures)))
        batch = resampled(cast(Sequence[DevicePicture], pictures), self._size)
        if self._steady:
            batch = nn.functional.pad(batch, (0,) * 7 + (padded_size(len(batch)) - len(batch),))
        output: Floats32 = self._replayed(batch)[: len(pictures)].cpu().numpy()
        return output

    def warm_up(self, count: int) -> None:
        assert self._size is not None
        self.on_pictures(on_device([self._size.blank()] * count, self._device))

    def _forward(self, *inputs: Tensor) -> Tensor:
        # A graph would keep pointing at cached casts of the weights after they are freed.
        with torch.autocast(self._device, torch.float16, self._half, cache_enabled=False):
            output: Tensor = self._network(*inputs)
        return output.float()
