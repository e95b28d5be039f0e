"""Fits a random forest with scikit-learn, and turns it into tensors."""

from typing import Any

import numpy as np
import torch
from sklearn.ensemble import RandomForestClassifier

from reid_ros.core.arrays import Floats, Floats32, Ints
from reid_ros.models.bundle import ModelCard
from reid_ros.models.networks import pair_forest
from training.data.pairs import Pairs


def fit_forest(
    descriptors: Floats32, pairs: Pairs, trees: int, seed: int, class_counts: list[int] | None
) -> tuple[ModelCard, pair_forest.Network]:
    first, second = torch.as_tensor(descriptors[pairs.rows.T])
    forest = RandomForestClassifier(
        trees, max_features="sqrt", random_state=seed, n_jobs=torch.get_num_threads()
    )
    forest.fit(pair_forest.pair_features(first, second, class_counts).numpy(), pairs.same)
    fitted = [estimator.tree_ for estimator in forest.estimators_]
    sizes = [tree.node_count for tree in fitted]
    roots = np.cumsum([0, *sizes[:-1]])
    options = {
        "width": descriptors.shape[1],
        "trees": trees,
        "nodes": sum(sizes),
        "depth": max(tree.max_depth for tree in fitted),
        "class_counts": class_counts,
    }
    arrays = {
        "roots": roots,
        "feature": np.concatenate([tree.feature for tree in fitted]).clip(0),
        "threshold": _rounded_down(np.concatenate([tree.threshold for tree in fitted])),
        "branches": np.vstack([_branches(t) + root for t, root in zip(fitted, roots, strict=True)]),
        "probability": np.concatenate([tree.value[:, 0, 1] for tree in fitted]),
    }
    # OpenVINO may lower the precision, and a threshold needs all its digits.
    card = ModelCard(architecture="pair_forest", options=options, cpu="torch")
    network = pair_forest.Network(**card.options)
    network.load_state_dict({name: torch.as_tensor(array) for name, array in arrays.items()})
    return card, network


def _branches(tree: Any) -> Ints:
    children = np.column_stack([tree.children_left, tree.children_right])
    return np.where(children < 0, np.arange(tree.node_count)[:, None], children)


def _rounded_down(thresholds: Floats) -> Floats32:
    """In single precision, such that every feature stays on its side."""
    nearest = thresholds.astype(np.float32)
    return np.where(nearest > thresholds, np.nextafter(nearest, -np.inf), nearest)
