import numpy as np
import pandas
import pytest
import torch
from torch import nn

from reid_ros.errors import InputError
from training.loop import Task, fit

X = np.random.default_rng(0).normal(size=(64, 3)).astype(np.float32)


def regression(step=0.05, **changes):
    """With every kind of state and randomness: momentum, batch norm, dropout and augmentation."""
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(3, 8), nn.BatchNorm1d(8), nn.Dropout(0.05), nn.Linear(8, 1))
    parts = {
        "plan": lambda rng: np.split(rng.permutation(64), 4),
        "load": lambda rows, rng: (X[rows] + np.float32(rng.normal(0, 0.01)), X[rows, :1]),
        "loss": lambda x, y: (network(x) - y).square().mean(),
        "rate": lambda epoch: 0.9**epoch,
    }
    return Task(network, torch.optim.Adam(network.parameters(), step), **parts | changes)


def weights(task):
    return torch.cat([value.flatten().float() for value in task.network.state_dict().values()])


def test_it_learns_and_leaves_its_curves(tmp_path):
    fit(regression(), tmp_path, epochs=8)
    curves = pandas.read_csv(tmp_path / "curves.csv")
    assert curves["epoch"].tolist() == list(range(1, 9))
    assert curves["loss"].iloc[-1] < curves["loss"].iloc[0] / 3
    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")


def test_an_interrupted_run_resumes_to_the_very_same_weights(tmp_path):
    def dying(epoch):
        if epoch > 2.4:
            raise KeyboardInterrupt
        return 0.9**epoch

    whole, resumed, other = regression(), regression(), regression()
    fit(whole, tmp_path / "whole", epochs=4)
    with pytest.raises(KeyboardInterrupt):
        fit(regression(rate=dying), tmp_path / "cut", epochs=4, checkpoint_s=0)
    assert len(pandas.read_csv(tmp_path / "cut/curves.csv")) == 2
    fit(resumed, tmp_path / "cut", epochs=4)
    fit(other, tmp_path / "other", epochs=4, seed=1)
    assert torch.equal(weights(whole), weights(resumed))
    assert not torch.equal(weights(whole), weights(other))


def test_the_best_epoch_is_kept_even_across_a_resume(tmp_path):
    scores = iter([1.0, 3.0, 2.0, 0.0])
    judged = {"validate": lambda: {"score": next(scores)}, "keep_best": "score"}
    short, long = regression(), regression(**judged)
    fit(short, tmp_path / "short", epochs=2)
    fit(regression(**judged), tmp_path / "long", epochs=3)
    assert fit(long, tmp_path / "long", epochs=4)["epoch"] == 2
    assert torch.equal(weights(short), weights(long))


def test_a_damaged_checkpoint_is_named(tmp_path):
    (tmp_path / "checkpoint.safetensors").write_bytes(b"half a file")
    with pytest.raises(InputError, match=r"checkpoint\.safetensors is damaged"):
        fit(regression(), tmp_path, epochs=1)


def test_a_diverging_loss_stops_the_run(tmp_path):
    with pytest.raises(InputError, match="diverged in epoch 1"):
        fit(regression(step=1e30), tmp_path, epochs=3)
