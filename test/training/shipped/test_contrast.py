import math

import pytest
import torch
from torch import nn

from reid_ros.models.preprocessing import Preprocessing
from reid_ros.models.weights import Normalize
from training.data.layouts import read_dataset
from training.data.records import codes
from training.job import Job
from training.shipped.contrast import contrastive, fit_descriptor
from training.shipped.schedule import Schedule
from training.shipped.supply import Supply
from training.shipped.views import views_of

IDENTITIES = torch.tensor([0, 0, 1, 1])


def test_identical_descriptors_cost_a_guess_among_the_positive_and_two_negatives():
    assert contrastive(torch.ones(4, 1), IDENTITIES).item() == pytest.approx(math.log(3), abs=1e-5)


def test_descriptors_that_part_the_vehicles_cost_almost_nothing():
    assert contrastive(torch.eye(2)[IDENTITIES], IDENTITIES) < 0.001


def test_a_fitted_descriptor_parts_new_vehicles_better(toy, tmp_path):
    dataset, size = read_dataset(toy), Preprocessing(width=16, height=16)
    torch.manual_seed(0)
    network = nn.Sequential(nn.AvgPool2d(2), nn.Flatten(), nn.Linear(192, 16))
    network.register_forward_hook(lambda _, __, output: nn.functional.normalize(output))
    pictures = torch.as_tensor(size.batch([record.picture() for record in dataset.test_records()]))
    identities = torch.as_tensor(codes(record.identity for record in dataset.test_records()))

    def loss():
        return contrastive(network(Normalize(size)(pictures)), identities).item()

    before, supply = loss(), Supply(views_of(dataset.train), 8, 2, colour=0.1, blur=0.1)
    schedule = Schedule(steps=60, learning_rate=0.01)
    fit_descriptor(network, size, [supply], schedule, Job(toy, tmp_path), "body")
    assert loss() < 0.8 * before
