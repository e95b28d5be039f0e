"""Between the models of a bundle and torch modules."""

import importlib
from importlib.util import find_spec
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from reid_ros.atomic_file import atomic_file
from reid_ros.errors import InputError
from reid_ros.models.bundle import (
    MANIFEST,
    TRANSFORMERS,
    Model,
    ModelCard,
    Role,
    read_bundle,
    write_manifest,
)
from reid_ros.models.preprocessing import Preprocessing


class Normalize(nn.Module):
    """(N, H, W, 3) BGR bytes to the (N, 3, H, W) RGB floats that a network reads."""

    mean: Tensor
    std: Tensor
    order: Tensor

    def __init__(self, preprocessing: Preprocessing) -> None:
        super().__init__()
        for name in ("mean", "std"):
            values = 255 * torch.tensor(getattr(preprocessing, name)).view(3, 1, 1)
            self.register_buffer(name, values, persistent=False)
        self.register_buffer("order", torch.tensor([2, 1, 0]), persistent=False)

    def forward(self, pictures: Tensor) -> Tensor:
        planes = pictures.index_select(3, self.order).permute(0, 3, 1, 2)
        return (planes.to(self.mean.dtype) - self.mean) / self.std


def build_network(card: ModelCard) -> nn.Module:
    """The card's architecture, without the bundle's weights."""
    module = f"reid_ros.models.networks.{card.architecture}"
    if find_spec(module) is None:
        raise InputError(f"unknown architecture '{card.architecture}'. Is the bundle newer?")
    network: nn.Module = importlib.import_module(module).Network(**card.options)
    return network


def load_network(model: Model) -> nn.Module:
    """The model as it was saved, ready for inference."""
    if model.card.is_onnx:
        raise InputError(
            f"{model.weights} is an imported ONNX model, which runs but can't be trained on. "
            "Leave it out of --models."
        )
    if model.weights and model.card.architecture == TRANSFORMERS and "config" in model.card.options:
        from reid_ros.models.networks.transformers_detector import Network

        # Only transformers knows how its files' names map to those of its present modules.
        return Network(**model.card.options, weights=model.weights).eval()
    network = build_network(model.card)
    if model.weights:
        try:
            network.load_state_dict(load_file(model.weights))
        except (SafetensorError, RuntimeError):
            raise InputError(
                f"{model.weights} is damaged, or not the weights that {MANIFEST} describes."
            ) from None
    return network.eval()


def with_preprocessing(network: nn.Module, card: ModelCard) -> nn.Module:
    """The network as it is called: on `Preprocessing.batch`'s bytes, if it reads pictures."""
    if card.preprocessing is None:
        return network
    return nn.Sequential(Normalize(card.preprocessing), network).train(network.training)


def save_model(folder: Path, role: Role, card: ModelCard, network: nn.Module) -> Model:
    """Adds the model to the bundle in `folder`, which is made if need be."""
    card = card.model_copy(update={"weights": f"{role}.safetensors", "quantized": None})
    tensors = {name: value.cpu().contiguous() for name, value in network.state_dict().items()}
    held = read_bundle(folder) if (folder / MANIFEST).exists() else {}
    with atomic_file(folder / f"{role}.safetensors") as draft:
        draft.write_bytes(save(tensors))
    write_manifest(folder, held | {role: Model(card, folder)})
    return Model(card, folder)
