"""The GPU's path. Where there is no GPU, the same code runs on the CPU."""

from itertools import islice

import numpy as np
import pytest
import torch

from reid_ros.core.boxes import ious
from reid_ros.models.bundle import in_torch, load_models
from reid_ros.models.device_pictures import on_device, resampled
from reid_ros.models.preprocessing import Preprocessing, cut_out
from reid_ros.models.runtime import padded_size
from reid_ros.perception.perception import Perception
from reid_ros.recordings.bag import Bag
from reid_ros.settings import Settings

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


@pytest.fixture(scope="module")
def frames(rendered_scene):
    return list(islice(Bag(rendered_scene / "bag").frames(), 2))


def test_crops_on_the_device_are_those_of_opencv(frames):
    boxes = np.array([[0.0, 0, 1280, 720], [500, 300, 90, 50], [1200, 650, 200, 200]])
    size, small = Preprocessing(width=64, height=48), frames[1].picture()[::2, ::2]
    moved = on_device([frames[0].encoded(), small], DEVICE)
    ours = resampled([crop for picture in moved for crop in cut_out(picture, boxes)], size)
    theirs = size.batch([c for p in (frames[0].picture(), small) for c in cut_out(p, boxes)])
    assert np.abs(ours.cpu().numpy() - theirs.astype(float)).mean(axis=(1, 2, 3)).max() < 2


def test_a_batch_in_torch_gives_the_reports_of_the_cpus_path(frames):
    batched = Perception(Settings(), in_torch(load_models()), DEVICE).process(frames)
    single = Perception(Settings(), load_models(), "cpu").process(frames)
    likenesses = []
    for ours, theirs in zip(batched, single, strict=True):
        sure = np.flatnonzero(ours.detections.scores > 0.98)
        fits = ious(ours.detections.boxes[sure], theirs.detections.boxes)
        assert np.median(fits.max(axis=1)) > 0.8
        products = ours.coarse.vectors(sure) * theirs.coarse.vectors(fits.argmax(axis=1))
        likenesses += products.sum(axis=1).tolist()
    assert len(likenesses) >= 4
    assert np.median(likenesses) > 0.8


def test_batches_are_padded_to_few_sizes():
    assert [padded_size(count) for count in (1, 2, 3, 4, 5, 7, 9, 13, 33)] == [
        1, 2, 3, 4, 6, 8, 12, 16, 48
    ]  # fmt: skip
