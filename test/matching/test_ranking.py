import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

from reid_ros.matching.ranking import Windshields, nearest, rerank, windshield_distances

FRONT, BACK = 0, 1


def column(*values):
    return np.array(values, np.float32)[:, None]


def test_the_nearest_are_those_of_scikit_learn_over_several_blocks():
    rng = np.random.default_rng(0)
    queries, gallery = (100 + rng.standard_normal((n, 8), np.float32) for n in (2100, 2000))
    distances, indices = NearestNeighbors().fit(gallery).kneighbors(queries)
    ranking = nearest(queries, gallery, 5)
    np.testing.assert_allclose(ranking.distances, distances, atol=1e-4)
    assert (ranking.indices == indices).mean() > 0.999


def test_equation_5_on_a_case_worked_by_hand():
    ranking = nearest(column(0), column(1, 2, 3, 4, 5), 5)
    query = Windshields(np.array([FRONT]), np.array([0]), column(0))
    # A look-alike, a view from behind, no windshield, the true match, and one beyond k.
    viewpoints = np.array([FRONT, BACK, FRONT, FRONT, FRONT])
    gallery = Windshields(viewpoints, np.array([0, 1, 3, 4]), column(19, 0, 1, 0))
    fine = windshield_distances(ranking.indices[:, :4], query, gallery)
    result = rerank(ranking, fine, weight=0.5)
    assert result.indices.tolist() == [[1, 3, 2, 0, 4]]
    assert result.distances[0] == pytest.approx([2, 2.5, 3, 10, 5])


def test_windshield_distances_are_scipys_wherever_two_can_be_compared():
    rng = np.random.default_rng(0)
    viewpoints, fine = rng.integers(2, size=70), rng.random((70, 4), np.float32)
    shown = rng.random(70) < 0.7
    everything = Windshields(viewpoints, np.flatnonzero(shown), fine[shown])
    queries, gallery = np.split(rng.permutation(70), [30])
    candidates = rng.integers(40, size=(30, 6))
    comparable = (viewpoints[:, None] == viewpoints) & shown[:, None] & shown
    expected = np.where(comparable, cdist(fine, fine), np.nan)[
        queries[:, None], gallery[candidates]
    ]
    found = windshield_distances(candidates, everything.of(queries), everything.of(gallery))
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_without_any_windshield_the_coarse_order_stands():
    ranking = nearest(column(0), column(3, 1, 2), 10)
    none = Windshields(np.zeros(3, int), np.zeros(0, int), np.zeros((0, 0), np.float32))
    fine = windshield_distances(ranking.indices, none.of(np.array([0])), none)
    assert rerank(ranking, fine, 0.0).indices.tolist() == [[1, 2, 0]]
