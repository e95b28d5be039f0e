"""Match rates on a data set's test subsets, as table rows and as curves."""

from pathlib import Path

import pandas

from reid_ros.atomic_file import atomic_file
from training.c2f.protocol import Score
from training.plots import plot
from training.tables import Rows

Scores = dict[str, dict[str, Score]]
"""By subset, and then by method."""


def score_rows(scores: Scores) -> Rows:
    rows: Rows = {}
    for subset, methods in scores.items():
        for method, score in methods.items():
            figures = {f"{subset} {name}": value for name, value in score.figures().items()}
            rows.setdefault(method, {}).update(figures)
    return rows


def write_cmc(folder: Path, scores: Scores) -> None:
    curves = [
        (subset, method, rank, rate)
        for subset, methods in scores.items()
        for method, score in methods.items()
        for rank, rate in enumerate(score.curve, 1)
    ]
    _write(folder, pandas.DataFrame(curves, columns=["subset", "method", "rank", "match_rate"]))


def join_cmc(folder: Path, stages: list[Path]) -> None:
    """Draws the curves of several runs together."""
    _write(folder, pandas.concat([pandas.read_csv(stage / "cmc.csv") for stage in stages]))


def _write(folder: Path, curves: pandas.DataFrame) -> None:
    with atomic_file(folder / "cmc.csv") as draft:
        curves.to_csv(draft, index=False)
    panels = {
        f"{subset}: match rate (%)": {
            method: (curve["rank"], curve["match_rate"])
            for method, curve in methods.groupby("method", sort=False)
        }
        for subset, methods in curves.groupby("subset", sort=False)
    }
    plot(folder / "cmc.png", "rank", panels)
