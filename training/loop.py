"""The training loop that every recipe shares."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from reid_ros.atomic_file import atomic_file
from reid_ros.errors import InputError
from reid_ros.models.runtime import Device
from reid_ros.prefetch import prefetched
from training import processes
from training.checkpoint import Checkpoint, History, copied
from training.plots import Lines, plot
from training.progress import say, with_bar

Batch = Sequence[NDArray[Any] | Tensor]


@dataclass(frozen=True)
class Task[Plan]:
    """What to learn. All randomness must come from the generators handed in, or from torch."""

    network: nn.Module
    """Everything that has state: it is moved to the device, checkpointed and kept in step."""
    optimizer: torch.optim.Optimizer
    plan: Callable[[np.random.Generator], Sequence[Plan]]
    """One epoch's batches, as something cheap such as arrays of indices."""
    load: Callable[[Plan, np.random.Generator], Batch]
    """Makes one batch's arrays. It runs on several threads."""
    loss: Callable[..., Tensor]
    """Takes those arrays, as tensors on the device."""
    validate: Callable[[], dict[str, float]] = dict
    """Runs after each epoch, in evaluation mode and without gradients."""
    keep_best: str | None = None
    """The validation figure whose highest value picks the epoch. Without one, the last is kept."""
    rate: Callable[[float], float] = lambda epoch: 1.0
    """The factor on the optimizer's learning rates, after a fractional number of epochs."""


def fit[Plan](
    task: Task[Plan],
    folder: Path,
    epochs: int,
    seed: int = 0,
    device: Device = "cpu",
    checkpoint_s: float = 20.0,
) -> dict[str, float]:
    """Trains `task.network`, or goes on from the checkpoint in `folder`, to the same result.

    The network is left on the device in evaluation mode, as it was after its best epoch, whose
    figures are returned. An epoch ends with a checkpoint once `checkpoint_s` have passed.
    """
    task.network.to(device)
    scaler = torch.GradScaler(device, enabled=device == "cuda")
    state = Checkpoint(folder / "checkpoint.safetensors", task.network, task.optimizer, scaler)
    if state.path.exists():
        state.read()
        say(f"{folder}: resuming after epoch {len(state.history)}")
    stepper = _Stepper(task, scaler, seed, device)
    written = time.monotonic()
    for epoch in range(len(state.history), epochs):
        loss = stepper.run_epoch(epoch, f"epoch {epoch + 1}/{epochs}")
        if processes.rank() > 0:
            continue
        task.network.eval()
        with torch.no_grad():
            figures = {"loss": loss} | task.validate()
        state.history.append({"epoch": epoch + 1} | figures)
        if task.keep_best and _best(state.history, task.keep_best) is state.history[-1]:
            state.best = copied(task.network.state_dict())
        if epoch in (0, epochs - 1) or time.monotonic() - written >= checkpoint_s:
            state.write()
            _write_curves(folder, state.history)
            listed = ", ".join(f"{name} {value:.4g}" for name, value in figures.items())
            say(f"{folder}: epoch {epoch + 1}/{epochs}: {listed}")
            written = time.monotonic()
    if processes.count() > 1:
        torch.distributed.barrier()
        state.read()
    if task.keep_best:
        task.network.load_state_dict(state.best)
    task.network.eval()
    return _best(state.history, task.keep_best)


class _Loss(nn.Module):
    """Lets DistributedDataParallel see one call, however the task uses its network."""

    def __init__(self, task: Task[Any]) -> None:
        super().__init__()
        self.network = task.network
        self._loss = task.loss

    def forward(self, *batch: Tensor) -> Tensor:
        return self._loss(*batch)


class _Stepper[Plan]:
    def __init__(
        self, task: Task[Plan], scaler: torch.GradScaler, seed: int, device: Device
    ) -> None:
        self._task = task
        self._scaler = scaler
        self._seed = seed
        self._device = device
        self._rates = [group["lr"] for group in task.optimizer.param_groups]
        self._loss: nn.Module = _Loss(task)
        if processes.count() > 1:
            self._loss = DistributedDataParallel(self._loss, find_unused_parameters=True)

    def run_epoch(self, epoch: int, title: str) -> float:
        """The mean loss. Seeds follow from the epoch, so a checkpoint needs no random state."""
        plans = self._task.plan(np.random.default_rng([self._seed, epoch]))
        # Every process takes as many steps, so the last may wrap round to the first batches.
        steps = math.ceil(len(plans) / processes.count())
        mine = [step * processes.count() + processes.rank() for step in range(steps)]

        def load(index: int) -> Batch:
            rng = np.random.default_rng([self._seed, epoch, index + 1])
            return self._task.load(plans[index % len(plans)], rng)

        self._task.network.train()
        losses = []
        with torch.random.fork_rng([torch.cuda.current_device()] if self._device == "cuda" else []):
            entropy = np.random.SeedSequence([self._seed, epoch, processes.rank()])
            torch.manual_seed(int(entropy.generate_state(1)[0]))
            for step, batch in enumerate(with_bar(prefetched(load, mine), title, steps)):
                losses.append(self._step(batch, epoch + step / steps))
        # Half precision overflows now and then, and the scaler skips those steps.
        finite = torch.stack(losses).isfinite()
        if not (finite.any() if self._scaler.is_enabled() else finite.all()):
            raise InputError(f"the loss diverged in epoch {epoch + 1}. Lower the learning rate.")
        return float(torch.stack(losses)[finite].mean())

    def _step(self, batch: Batch, epochs_done: float) -> Tensor:
        optimizer = self._task.optimizer
        for group, rate in zip(optimizer.param_groups, self._rates, strict=True):
            group["lr"] = rate * self._task.rate(epochs_done)
        tensors = [torch.as_tensor(array, device=self._device) for array in batch]
        with torch.autocast(self._device, torch.float16, self._scaler.is_enabled()):
            loss: Tensor = self._loss(*tensors)
        optimizer.zero_grad()
        self._scaler.scale(loss).backward()
        self._scaler.step(optimizer)
        self._scaler.update()
        return loss.detach().float()


def _best(history: History, figure: str | None) -> dict[str, float]:
    # A small validation set gives many ties, and the later epoch has learnt more.
    return max(reversed(history), key=lambda epoch: epoch[figure]) if figure else history[-1]


def _write_curves(folder: Path, history: History) -> None:
    table = pandas.DataFrame(history).set_index("epoch")
    with atomic_file(folder / "curves.csv") as draft:
        table.to_csv(draft)
    if len(history) < 2:
        return
    lines = {name: (table.index, table[name]) for name in table}
    panels: dict[str, Lines] = {"training": {"loss": lines.pop("loss")}}
    plot(folder / "curves.png", "epoch", panels | ({"validation": lines} if lines else {}))
