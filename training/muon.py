"""Muon (Jordan et al., 2024), scaled to take AdamW's learning rates (Liu et al., 2025).

It takes the steps that timm's does. That one and torch's always compute in bfloat16, which a CPU
without those instructions emulates, for as long as the rest of a training step takes.
"""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

# Of the quintic Newton-Schulz iteration, one row for each step.
_COEFFICIENTS = (
    (4.0848, -6.8946, 2.9270),
    (3.9505, -6.3029, 2.6377),
    (3.7418, -5.5913, 2.3037),
    (2.8769, -3.1427, 1.2046),
)
_MOMENTUM, _BETAS, _EPSILON = 0.95, (0.9, 0.95), 1e-7
_ADAMW_RMS = 0.2
_MIN_SIDE, _MAX_ASPECT = 4, 128


class Muon(torch.optim.Optimizer):
    """Weight matrices follow their orthogonalized momentum, and other parameters follow AdamW."""

    def __init__(self, parameters: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(parameters, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weights in group["params"]:
                if weights.grad is not None:
                    rule = _muon if _is_matrix(weights) else _adamw
                    weights.mul_(1 - group["lr"] * group["weight_decay"])
                    weights.sub_(rule(weights.grad, self.state[weights]), alpha=group["lr"])


def _is_matrix(weights: Tensor) -> bool:
    if weights.ndim < 2 or weights.shape[1] == 1:
        return False
    short, long = sorted((len(weights), weights[0].numel()))
    return short >= _MIN_SIDE and long <= _MAX_ASPECT * short


def _muon(gradient: Tensor, state: dict[str, Any]) -> Tensor:
    if not state:
        state["momentum_buffer"] = torch.zeros_like(gradient)
    matrix = state["momentum_buffer"].lerp_(gradient, 1 - _MOMENTUM).flatten(1)
    tall = len(matrix) > matrix.shape[1]
    update = _orthogonalized(matrix.T).T if tall else _orthogonalized(matrix)
    return update.mul_(_ADAMW_RMS * math.sqrt(max(matrix.shape))).reshape(gradient.shape)


def _orthogonalized(wide: Tensor) -> Tensor:
    """With its singular values all near 1."""
    wide = wide / wide.norm().clamp(min=_EPSILON)
    for a, b, c in _COEFFICIENTS:
        gram = wide @ wide.T
        wide = wide.addmm(gram.addmm(gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide


def _adamw(gradient: Tensor, state: dict[str, Any]) -> Tensor:
    if not state:
        state["step"] = torch.zeros(())
        state["exp_avg"], state["exp_avg_sq"] = gradient.new_zeros(2, *gradient.shape)
    steps = state["step"].add_(1).item()
    mean, square = (
        state[name].lerp_(value, 1 - beta) / (1 - beta**steps)
        for name, value, beta in zip(
            ("exp_avg", "exp_avg_sq"), (gradient, gradient.square()), _BETAS, strict=True
        )
    )
    update: Tensor = mean / (square.sqrt() + _EPSILON)
    return update
