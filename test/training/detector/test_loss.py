import torch

from reid_ros.models.networks.pyramid_detector import Peaks
from training.detector.loss import detection_loss


def test_the_loss_objects_to_a_box_on_background_and_not_to_one_on_a_doubtful_road_user():
    maps = torch.zeros(1, 11, 20, 32)
    maps[:, 1:5] = 1  # Every cell's box is 43 px wide and high.
    maps.requires_grad_()
    targets = torch.tensor([[0, 80, 40, 124, 84, -1, 0], [0, 182, 94, 226, 138, 0, 1.0]])
    detection_loss(maps, targets).backward()
    push = maps.grad[0, 0]
    assert not push[6:9, 11:14].any()
    assert (push[:3] > 0).all()
    assert push[14, 25] < 0


def test_maps_that_are_fitted_to_boxes_give_those_boxes_even_if_tiny_and_close():
    edges = torch.tensor([[20.0, 20, 30, 28], [31, 20, 41, 28], [60, 30, 150, 90]])
    targets = torch.cat([torch.zeros(3, 1), edges, torch.tensor([[0, 1], [4, 1], [2, 1]])], dim=1)
    maps = torch.zeros(1, 11, 12, 20, requires_grad=True)
    optimizer = torch.optim.Adam([maps], 0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.01, 300)
    for _ in range(300):
        optimizer.zero_grad()
        detection_loss(maps, targets).backward()
        optimizer.step()
        schedule.step()
    rows = Peaks()(maps.detach())[0]
    rows = rows[rows[:, 4:].sum(1) > 0.6]
    middles, sides = (rows[:, :4] * torch.tensor([160, 96, 160, 96])).chunk(2, dim=1)
    gaps = torch.cdist(torch.cat([middles - sides / 2, middles + sides / 2], dim=1), edges)
    assert gaps.min(0).values.max() < 2
    assert gaps.min(1).values.max() < 2
    assert rows[gaps.argmin(0), 4:].argmax(1).tolist() == [0, 4, 2]


def test_a_batch_without_any_box_has_a_loss():
    assert detection_loss(torch.zeros(2, 11, 8, 8), torch.zeros(0, 7)) > 0
