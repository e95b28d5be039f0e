"""Figures for scored pairs and for rankings."""

import numpy as np
from sklearn.metrics import average_precision_score, precision_recall_curve, roc_auc_score

from reid_ros.core.arrays import Bools, Floats


def roc_auc(same: Bools, scores: Floats) -> float:
    return float(roc_auc_score(same, scores))


def average_precision(same: Bools, scores: Floats) -> float:
    return float(average_precision_score(same, scores))


def f1(precision: Floats, recall: Floats) -> Floats:
    return 2 * precision * recall / np.maximum(precision + recall, 1e-12)


def best_f1(same: Bools, scores: Floats) -> float:
    """The highest F1 that any threshold gives."""
    precision, recall, _ = precision_recall_curve(same, scores)
    return float(f1(precision, recall).max())


def precision_and_recall(same: Bools, scores: Floats, thresholds: Floats) -> tuple[Floats, Floats]:
    """(T,) each, where a score at or above the threshold is a match. No match has precision 1."""
    precision, recall, steps = precision_recall_curve(same, scores)
    at = np.searchsorted(steps, thresholds)
    return precision[at], recall[at]


def calibration_error(same: Bools, probabilities: Floats, bins: int = 10) -> float:
    """The gap between probability and outcome in bins of equal width, weighted by their size."""
    bin_of = np.minimum((probabilities * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(bin_of, probabilities - same)).sum() / len(same))


def cmc(hits: Bools, ranks: int) -> Floats:
    """(ranks,) the share of queries with a true match up to each rank, so [0] is Top-1.

    `hits` is (Q, R): whether each ranked gallery entry is its query's vehicle.
    """
    curve: Floats = np.logical_or.accumulate(hits[:, :ranks], axis=1).mean(0)
    return np.pad(curve, (0, ranks - len(curve)), mode="edge")


def mean_average_precision(hits: Bools) -> float:
    """Of (Q, G) rankings of a whole gallery, in which every query has a true match."""
    precision = hits.cumsum(1) / np.arange(1, hits.shape[1] + 1)
    return float(((precision * hits).sum(1) / hits.sum(1)).mean())
