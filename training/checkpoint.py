"""The state of a training run between two epochs, in one safetensors file."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from reid_ros.atomic_file import atomic_file
from reid_ros.errors import InputError

History = list[dict[str, float]]
"""Each epoch's number, mean loss and validation figures."""


def copied(tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: value.detach().cpu().contiguous().clone() for name, value in tensors.items()}


@dataclass
class Checkpoint:
    path: Path
    network: nn.Module
    optimizer: torch.optim.Optimizer
    scaler: torch.GradScaler
    history: History = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)
    """The network's state after its best epoch."""

    def write(self) -> None:
        groups = {"network": self.network.state_dict(), "best": self.best}
        groups |= self.optimizer.state_dict()["state"]
        tensors = {
            f"{group}/{name}": value
            for group, members in groups.items()
            for name, value in members.items()
            # Muon also notes which rule a parameter gets, and works that out again.
            if isinstance(value, Tensor)
        }
        notes = {"history": self.history, "scaler": self.scaler.state_dict()}
        with atomic_file(self.path) as draft:
            draft.write_bytes(save(copied(tensors), {"notes": json.dumps(notes)}))

    def read(self) -> None:
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        try:
            with safe_open(self.path, "pt") as file:
                notes = json.loads(file.metadata()["notes"])
                for key in file.keys():  # noqa: SIM118 (not a dict)
                    group, name = key.split("/", 1)
                    groups[group][name] = file.get_tensor(key)
            self.network.load_state_dict(groups.pop("network"))
        except (SafetensorError, RuntimeError, KeyError, TypeError):
            raise InputError(
                f"{self.path} is damaged, or belongs to another network. Remove it to start over."
            ) from None
        self.history = notes["history"]
        self.best = groups.pop("best", {})
        state = {int(parameter): members for parameter, members in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": state})
        if notes["scaler"]:
            self.scaler.load_state_dict(notes["scaler"])
