"""The weights that ship, on simulated vehicles that they never saw."""

import numpy as np
import pytest

from reid_ros.matching.descriptions import describe_all
from reid_ros.models.bundle import SHIPPED, load_models
from reid_ros.models.torch_runner import TorchRunner
from training.data.pairs import draw_pairs
from training.features import torch_describer
from training.metrics import average_precision
from training.shipped.studio import photograph_bodies, photograph_twins
from training.shipped.views import viewpoints_at


@pytest.fixture(scope="module")
def describer():
    return torch_describer(load_models(), "cpu")


def test_the_matcher_is_symmetric_and_finds_a_vehicle_from_another_side(describer):
    rng = np.random.default_rng(77)
    views = photograph_bodies(50, 3, rng)
    pairs = draw_pairs(views.records(), 500, rng)
    first, second = describer.coarse(views.crops())[pairs.rows.T]
    matcher = TorchRunner(load_models()["matcher"], "cpu")
    assert (matcher(first, second) == matcher(second, first)).all()
    assert average_precision(pairs.same, matcher(first, second)) > 0.8


def test_windshields_tell_twins_apart(describer):
    views = photograph_twins(20, 2, np.random.default_rng(78))
    _, glass = describe_all(describer, [views.crops()])
    assert (glass.viewpoints == viewpoints_at(views.bearings)).mean() > 0.9
    fours = glass.slots().reshape(-1, 4)
    query, own, _, twin = glass.descriptors[fours[(fours >= 0).all(1)].T]
    assert len(query) >= 14
    assert ((query * own).sum(1) > (query * twin).sum(1)).mean() >= 0.85


def test_the_weights_stay_under_30_mb():
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 30e6
