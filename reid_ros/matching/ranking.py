"""Ranks a gallery for many queries at once, by coarse distance and then by windshield."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from reid_ros.core.arrays import Bools, Floats32, Ints
from reid_ros.matching import c2f
from reid_ros.models.runtime import Device

# Queries go in blocks of this many distances, which bounds the memory.
_BLOCK = 4_000_000


@dataclass(frozen=True)
class Ranking:
    indices: Ints
    """(Q, R) each query's gallery entries, best first."""
    distances: Floats32
    """(Q, R)"""


@dataclass(frozen=True)
class Windshields:
    """The usable windshields among some pictures, as `Describer.fine` finds them."""

    viewpoints: Ints
    """(N,) of all the pictures."""
    rows: Ints
    """(M,) the pictures that show one."""
    descriptors: Floats32
    """(M, D)"""

    def slots(self) -> Ints:
        """(N,) each picture's row in `descriptors`, or -1."""
        slots = np.full(len(self.viewpoints), -1)
        slots[self.rows] = np.arange(len(self.rows))
        return slots

    def of(self, pictures: Ints) -> "Windshields":
        """Those of some of the pictures, numbered in the order given."""
        slots = self.slots()[pictures]
        rows = np.flatnonzero(slots >= 0)
        return Windshields(self.viewpoints[pictures], rows, self.descriptors[slots[rows]])


def nearest(
    queries: Floats32,
    gallery: Floats32,
    count: int,
    excluded: Bools | None = None,
    device: Device = "cpu",
) -> Ranking:
    """The `count` nearest entries. Those that (Q, G) `excluded` marks are infinitely far."""
    table = _SquaredDistances(gallery, device)
    indices, squares = [], []
    for block in table.blocks(len(queries)):
        distances = table(queries[block])
        if excluded is not None:
            distances.masked_fill_(torch.as_tensor(excluded[block], device=device), torch.inf)
        best = distances.topk(min(count, len(gallery)), largest=False)
        indices.append(best.indices)
        squares.append(best.values)
    return Ranking(torch.cat(indices).cpu().numpy(), _roots(torch.cat(squares)))


def windshield_distances(
    candidates: Ints, queries: Windshields, gallery: Windshields, device: Device = "cpu"
) -> Floats32:
    """(Q, K) from each query to its candidates. NaN where the two can't be compared."""
    distances = np.full(candidates.shape, np.nan, np.float32)
    # One viewpoint at a time, so that nothing is computed for pairs that C2F leaves alone.
    for viewpoint in np.unique(gallery.viewpoints[gallery.rows]):
        entries = np.flatnonzero(gallery.viewpoints[gallery.rows] == viewpoint)
        askers = np.flatnonzero(queries.viewpoints[queries.rows] == viewpoint)
        column_of = np.full(len(gallery.viewpoints), -1)
        column_of[gallery.rows[entries]] = np.arange(len(entries))
        table = _SquaredDistances(gallery.descriptors[entries], device)
        for block in table.blocks(len(askers)):
            rows = queries.rows[askers[block]]
            columns = column_of[candidates[rows]]
            squares = table(queries.descriptors[askers[block]]).gather(
                1, torch.as_tensor(columns.clip(0), device=device)
            )
            distances[rows] = np.where(columns >= 0, _roots(squares), np.nan)
    return distances


def rerank(ranking: Ranking, fine: Floats32, weight: float) -> Ranking:
    """C2F on each query's first K entries, given their (Q, K) `windshield_distances`.

    The rest keep their order behind them.
    """
    k = fine.shape[1]
    coarse = ranking.distances[:, :k]
    comparable = ~np.isnan(fine) & np.isfinite(coarse)
    with np.errstate(invalid="ignore"):
        mixed = c2f.reranked(coarse, fine, comparable, weight)
    order = mixed.argsort(axis=1, kind="stable")
    return Ranking(
        np.hstack([np.take_along_axis(ranking.indices, order, 1), ranking.indices[:, k:]]),
        np.hstack([np.take_along_axis(mixed, order, 1), ranking.distances[:, k:]]),
    )


class _SquaredDistances:
    """From any rows to fixed ones, as one matrix product."""

    def __init__(self, fixed: Floats32, device: Device) -> None:
        rows = torch.as_tensor(fixed, device=device)
        # Centring keeps the digits that the subtraction of large squares would lose.
        self._centre = rows.mean(0)
        self._rows = rows - self._centre
        self._squares = self._rows.square().sum(1)

    def blocks(self, count: int) -> list[slice]:
        step = max(_BLOCK // len(self._rows), 1)
        return [slice(start, start + step) for start in range(0, count, step)]

    def __call__(self, others: Floats32) -> Tensor:
        rows = torch.as_tensor(others, device=self._rows.device) - self._centre
        products = torch.addmm(self._squares, rows, self._rows.T, alpha=-2)
        return products.add_(rows.square().sum(1, keepdim=True))


def _roots(squares: Tensor) -> Floats32:
    return squares.clamp(min=0).sqrt().cpu().numpy()
