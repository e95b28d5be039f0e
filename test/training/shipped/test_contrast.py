import math

import pytest
import torch

from training.shipped.contrast import contrastive

IDENTITIES = torch.tensor([0, 0, 1, 1])


def test_identical_descriptors_cost_a_guess_among_the_positive_and_two_negatives():
    assert contrastive(torch.ones(4, 1), IDENTITIES).item() == pytest.approx(math.log(3), abs=1e-5)


def test_descriptors_that_part_the_vehicles_cost_almost_nothing():
    assert contrastive(torch.eye(2)[IDENTITIES], IDENTITIES) < 0.001
