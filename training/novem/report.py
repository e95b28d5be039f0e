"""The tables and plots of Thornton and Dey, from scored test pairs."""

from pathlib import Path

import numpy as np
from sklearn.metrics import precision_recall_curve, roc_curve

from reid_ros.core.arrays import Bools, Floats
from training import metrics
from training.novem import published
from training.plots import Lines, plot
from training.tables import Table

Scores = dict[str, Floats]
"""Each method's probabilities."""

_THRESHOLDS = np.array([0.5, 0.6, 0.7, 0.8, 0.9])


def figures(same: Bools, scores: Floats) -> dict[str, float]:
    return {
        "ROC AUC": metrics.roc_auc(same, scores),
        "AP": metrics.average_precision(same, scores),
        "best F1": metrics.best_f1(same, scores),
    }


def tables(split: str, same: Bools, scores: Scores, note: str) -> list[Table]:
    """The threshold table is that of the first method."""
    first = next(iter(scores))
    precision, recall = metrics.precision_and_recall(same, scores[first], _THRESHOLDS)
    rows = zip(_THRESHOLDS, precision, recall, metrics.f1(precision, recall), strict=True)
    return [
        Table(
            title=f"Table I: accuracy, {split} split",
            rows={method: figures(same, values) for method, values in scores.items()},
            published=published.ACCURACY,
            note=note,
        ),
        Table(
            title=f"Table II: thresholds, {split} split",
            rows={f"{first} at {t}": {"precision": p, "recall": r, "F1": f} for t, p, r, f in rows},
            published=published.THRESHOLDS,
        ),
    ]


def write_plots(folder: Path, same: Bools, scores: Scores) -> None:
    """The paper's figures 7 to 10."""
    steps = np.linspace(0, 1, 201)
    by_step = {name: metrics.precision_and_recall(same, s, steps) for name, s in scores.items()}
    roc = {name: roc_curve(same, s)[:2] for name, s in scores.items()}
    plot(folder / "roc.png", "false positive rate", {"true positive rate": roc})
    curves = {name: precision_recall_curve(same, s)[1::-1] for name, s in scores.items()}
    plot(folder / "precision_recall.png", "recall", {"precision": curves})
    f1 = {name: (steps, metrics.f1(*pair)) for name, pair in by_step.items()}
    plot(folder / "f1.png", "threshold", {"F1": f1})
    first, (precision, recall) = next(iter(by_step.items()))
    lines: Lines = {"precision": (steps, precision), "recall": (steps, recall)}
    plot(folder / "thresholds.png", "threshold", {first: lines})
