import pytest
import torch
from timm.optim.muon import Muon as TimmMuon

from training.muon import Muon


@pytest.mark.parametrize(
    "shape", [(16, 48), (48, 16), (24, 8, 3, 3), (8, 1, 3, 3), (1, 32), (4, 600), (32,), ()]
)
def test_it_takes_the_steps_of_timms_but_for_that_ones_rounding(shape):
    generator = torch.Generator().manual_seed(0)
    start, *gradients = torch.randn(6, *shape, generator=generator)
    ours, theirs = (torch.nn.Parameter(start.clone()) for _ in range(2))
    optimizers = Muon([ours], 0.1, 0.03), TimmMuon([theirs], 0.1, weight_decay=0.03, ns_steps=4)
    for gradient in gradients:
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        for optimizer in optimizers:
            optimizer.step()
    assert (ours - theirs).norm() < 0.03 * (theirs - start).norm()
