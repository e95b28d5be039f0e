import pytest
import torch

from training.losses import batch_all_triplet

IDENTITIES = torch.tensor([0, 0, 1, 1])


def test_the_triplet_loss_averages_squared_hinges_over_the_violating_triplets():
    # (anchor, positive, negative): (2, 0, 3) gives 4 - 1 + 0.5, and (3, 6, 0) and (3, 6, 2) give
    # 9 - 9 + 0.5 and 9 - 1 + 0.5. The other five keep the margin.
    points = torch.tensor([[0.0], [2.0], [3.0], [6.0]])
    assert batch_all_triplet(points, IDENTITIES, 0.5) == pytest.approx((3.5 + 0.5 + 8.5) / 3)


def test_a_batch_that_keeps_the_margin_has_no_loss_and_finite_gradients():
    points = torch.tensor([[0.0], [0.0], [5.0], [5.0]], requires_grad=True)
    loss = batch_all_triplet(points, IDENTITIES, 0.3)
    loss.backward()
    assert loss == 0
    assert points.grad.isfinite().all()


def test_half_precision_descriptors_do_not_overflow():
    points = torch.tensor([[0.0], [600.0], [300.0], [300.0]], dtype=torch.float16)
    assert batch_all_triplet(points, IDENTITIES, 0.5) == pytest.approx(600**2 - 300**2 + 0.5)
