"""Runs a model in torch: on CUDA in half precision, a whole batch at a time."""

import torch

from reid_ros.arrays import Floats32
from reid_ros.models.bundle import Model
from reid_ros.models.runtime import Batch, Device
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
        self._device = device
        # Heads on descriptors are tiny, and a forest's thresholds need all their digits.
        self._half = device == "cuda" and bool(model.card.preprocessing) if half is None else half
        self._network = with_preprocessing(load_network(model), model.card).to(device)

    def __call__(self, *batches: Batch) -> Floats32:
        inputs = [torch.tensor(batch, device=self._device) for batch in batches]
        with torch.inference_mode(), torch.autocast(self._device, torch.float16, self._half):
            output: Floats32 = self._network(*inputs).float().cpu().numpy()
        return output
