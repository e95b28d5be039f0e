import numpy as np

from reid_ros.matching.c2f import reranked
from reid_ros.matching.matcher import Matcher
from reid_ros.models.bundle import load_models
from reid_ros.models.runtime import load_runner


def test_the_shipped_matcher_is_symmetric_and_likes_a_descriptor_best_with_itself():
    models = load_models()
    vectors = np.random.default_rng(0).normal(size=(70, models["matcher"].card.options["width"]))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    # The matcher makes any head symmetric, so the head itself is asked.
    head, others = load_runner(models["matcher"], "cpu"), vectors[::-1].astype(np.float32)
    np.testing.assert_allclose(
        head(vectors.astype(np.float32), others),
        head(others, vectors.astype(np.float32)),
        atol=1e-4,
    )
    assert models["matcher"].card.thresholds["symmetric"]
    logits = Matcher(models, "cpu").all_logits(vectors, vectors)
    assert logits.argmax(axis=1).tolist() == list(range(70))


def test_only_comparable_windshields_change_a_distance():
    distances = reranked(
        np.array([1.0, 1.0]), np.array([3.0, np.nan]), np.array([True, False]), 0.85
    )
    np.testing.assert_allclose(distances, [1.3, 1.0], rtol=1e-6)
