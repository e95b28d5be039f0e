import numpy as np
import torch

from training.adapt.detector import detection_loss, targets_of
from training.adapt.labels import Labels


def test_the_loss_says_nothing_inside_an_unchecked_box_and_objects_outside_it():
    labels = Labels.unchecked(np.array([[80.0, 40, 64, 48]]))
    labels.extend(Labels.one(np.array([184.0, 104, 40, 24]), 0, 1))
    maps = torch.zeros(1, 9, 20, 32, requires_grad=True)
    detection_loss(maps, torch.tensor(targets_of(labels))[None]).backward()
    push = maps.grad[0, 0]
    assert not push[5:11, 10:18].any()
    assert (push[:5] > 0).all()
    assert push[14, 25] < 0
