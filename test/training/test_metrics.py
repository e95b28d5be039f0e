import numpy as np
import pytest
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from training import metrics

SAME = np.array([True, False, True, False, False])
SCORES = np.array([0.9, 0.8, 0.7, 0.4, 0.1])


@pytest.fixture
def scored():
    rng = np.random.default_rng(0)
    scores = rng.random(400)
    return rng.random(400) < scores**2, scores


def test_five_pairs_give_the_figures_worked_by_hand():
    assert metrics.roc_auc(SAME, SCORES) == pytest.approx(5 / 6)
    assert metrics.average_precision(SAME, SCORES) == pytest.approx((1 + 2 / 3) / 2)
    assert metrics.best_f1(SAME, SCORES) == pytest.approx(0.8)


def test_a_score_at_the_threshold_is_a_match():
    precision, recall = metrics.precision_and_recall(SAME, SCORES, np.array([0, 0.7, 0.75, 1]))
    assert precision == pytest.approx([2 / 5, 2 / 3, 1 / 2, 1])
    assert recall == pytest.approx([1, 1, 1 / 2, 0])


def test_the_best_f1_is_that_of_scikit_learn_at_the_best_threshold(scored):
    same, scores = scored[0], scored[1].round(1)
    best = max(reference.f1_score(same, scores >= threshold) for threshold in set(scores))
    assert metrics.best_f1(same, scores) == pytest.approx(best)


def test_the_calibration_error_weighs_the_gaps_of_scikit_learns_curve(scored):
    outcome, predicted = calibration_curve(*scored, n_bins=10, strategy="uniform")
    sizes, _ = np.histogram(scored[1], 10, (0, 1))
    expected = np.average(np.abs(outcome - predicted), weights=sizes)
    assert metrics.calibration_error(*scored) == pytest.approx(expected)


def test_the_cmc_counts_each_query_once_and_outlasts_a_small_gallery():
    hits = np.array([[1, 1, 0], [0, 0, 1], [0, 1, 0], [0, 0, 0]], bool)
    assert metrics.cmc(hits, 5) == pytest.approx([0.25, 0.5, 0.75, 0.75, 0.75])


def test_mean_average_precision_is_that_of_scikit_learn():
    hits = np.random.default_rng(0).random((20, 30)) < 0.3
    each = [reference.average_precision_score(row, -np.arange(30)) for row in hits]
    assert metrics.mean_average_precision(hits) == pytest.approx(np.mean(each))
