"""Times gallery ranking and pair scoring, each as a ratio to a baseline in the same run.

python -m benchmarks.ranking [--models DIR] [--device cuda]
"""

import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import typer

from reid_ros.matching.c2f import NEAREST
from reid_ros.matching.describer import Describer
from reid_ros.matching.matcher import Matcher
from reid_ros.matching.ranking import Windshields, nearest, rerank, windshield_distances
from reid_ros.models.bundle import load_models
from reid_ros.models.runtime import Device

# VehicleID's large subset, described by DenseNet-121.
QUERIES, GALLERY, WIDTH = 17377, 2400, 1024
MAX_PRODUCTS = 5
SIDE = 200
MIN_SPEED_UP = 100


def seconds(work: Callable[[], object], repeat: int = 3) -> float:
    return min(timeit.repeat(work, number=1, repeat=repeat))


def ranking_in_products(device: Device) -> float:
    """Every picture shows a windshield, from the front or the back."""
    rng = np.random.default_rng(0)
    queries, gallery = (rng.standard_normal((n, WIDTH), np.float32) for n in (QUERIES, GALLERY))
    asked, known = (
        Windshields(rng.integers(2, size=n), np.arange(n), rng.random((n, WIDTH), np.float32))
        for n in (QUERIES, GALLERY)
    )

    def rank() -> None:
        ranking = nearest(queries, gallery, NEAREST, device=device)
        rerank(ranking, windshield_distances(ranking.indices, asked, known, device), 0.85)

    def multiply() -> float:
        a, b = (torch.as_tensor(rows, device=device) for rows in (queries, gallery))
        # Reading a value waits for a GPU to finish.
        return float((a @ b.T)[0, 0])

    ranked, product = seconds(rank), seconds(multiply)
    print(f"Ranking {QUERIES} x {GALLERY}: {ranked:.2f} s. One matrix product: {product:.2f} s.")
    return ranked / product


def scoring_speed_up(folder: Path | None, device: Device) -> float:
    models = load_models(folder)
    matcher = Matcher(models, device)
    width = Describer(models, device).coarse([np.zeros((32, 32, 3), np.uint8)]).shape[1]
    a, b = np.random.default_rng(0).standard_normal((2, SIDE, width), np.float32)
    table = seconds(lambda: matcher.all_logits(a, b))
    loop = seconds(lambda: [matcher.logits(x[None], y[None]) for x in a for y in b], repeat=1)
    print(f"Scoring {SIDE} x {SIDE} pairs: {table:.3f} s. A loop over them: {loop:.2f} s.")
    return loop / table


def main(models: Path | None = None, device: Device = "cpu") -> None:
    products, speed_up = ranking_in_products(device), scoring_speed_up(models, device)
    print(f"Ranking takes {products:.2f} matrix products (target: under {MAX_PRODUCTS}).")
    print(f"Scoring is {speed_up:.0f} times as fast as the loop (target: {MIN_SPEED_UP}).")
    raise typer.Exit(0 if products < MAX_PRODUCTS and speed_up >= MIN_SPEED_UP else 1)


if __name__ == "__main__":
    typer.run(main)
