import numpy as np
import pytest
import torch
from sklearn.ensemble import RandomForestClassifier

from reid_ros.models.networks.pair_forest import pair_features
from reid_ros.models.weights import load_network, save_model
from training.data.pairs import Pairs
from training.novem.forest import fit_forest


def test_a_saved_forest_answers_as_scikit_learn_does(tmp_path):
    rng = np.random.default_rng(0)
    descriptors = rng.normal(size=(200, 6)).astype(np.float32)
    rows = rng.integers(200, size=(600, 2))
    features = descriptors[rows].reshape(600, 12)
    same = features[:, 0] * features[:, 6] > 0.2
    card, network = fit_forest(descriptors, Pairs(rows[:400], same[:400]), 30, 0, None)
    loaded = load_network(save_model(tmp_path, "matcher", card, network))
    reference = RandomForestClassifier(30, random_state=0).fit(features[:400], same[:400])
    expected = reference.predict_proba(features)[:, 1].clip(0.5 / 31, 1 - 0.5 / 31)
    assert loaded(*torch.tensor(descriptors[rows.T])).sigmoid() == pytest.approx(expected, abs=1e-5)


def test_hlvf_is_agreement_and_mean_confidence_for_each_attribute():
    a = torch.tensor([[0.9, 0.1, 0.2, 0.5, 0.3, 0.0, 0.0]])
    b = torch.tensor([[0.7, 0.3, 0.1, 0.1, 0.8, 0.0, 0.0]])
    assert pair_features(a, b, [2, 3, 2])[0].tolist() == pytest.approx([1, 0.8, 0, 0.65, 0, 0])
