from pathlib import Path

import numpy as np
import pytest

from reid_ros.matching.ranking import Windshields
from training.c2f.protocol import COARSE, Rule, score_subset
from training.data.records import Record, Subset


def records(*sightings):
    return [Record(str(n), Path(), *sighting) for n, sighting in enumerate(sightings)]


def column(*values):
    return np.array(values, np.float32)[:, None]


def test_match_rates_are_the_mean_over_drawn_galleries():
    # If a's picture at 0 is drawn, the query at 9 finds b. If the one at 9 is, 0 finds it.
    subset = Subset(records("a", "a", "b"))
    score = score_subset(subset, column(0, 9, 10), draws=400)[COARSE]
    assert score.figures() == pytest.approx({"Top-1": 50, "Top-5": 100}, abs=6)


def test_with_fixed_queries_the_own_cameras_sighting_does_not_count():
    subset = Subset(records("a1", "b1", "a2", "a3"), records("a1", "b1"))
    figures = score_subset(subset, column(0, 1, 2, 3, 0, 1))[COARSE].figures()
    # Query a finds b, a, a. No other camera saw b.
    assert figures == pytest.approx({"Top-1": 0, "Top-5": 100, "mAP": 100 * (1 / 2 + 2 / 3) / 2})


def test_windshields_tell_twins_apart_if_k_reaches_them():
    subset = Subset(records("b2", "a2"), records("a1"))
    windshields = Windshields(np.zeros(3, int), np.arange(3), column(5, 0, 0))
    rules = {"k=1": Rule(1, 0.85), "k=2": Rule(2, 0.85)}
    scores = score_subset(subset, column(1, 1.2, 0), windshields, rules)
    assert {name: s.curve[0] for name, s in scores.items()} == {COARSE: 0, "k=1": 0, "k=2": 100}
