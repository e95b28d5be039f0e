import numpy as np

from training.shipped.whitening import Sample, whitening


def test_the_projection_keeps_what_tells_vehicles_apart_and_drops_what_views_change():
    rng = np.random.default_rng(0)
    identities = np.repeat(np.arange(200), 3)
    own, view = rng.normal(0, 1, 200)[identities], rng.normal(0, 3, 600)
    features = np.column_stack([own + view, own - view, rng.normal(0, 0.1, (600, 18))]) + 7
    weight, bias = whitening([Sample(features, identities, 1, 1)], [20], 1)
    projected = (features @ weight.T + bias)[:, 0]
    assert abs(np.corrcoef(projected, own)[0, 1]) > 0.98
    assert abs(projected.mean()) < 1e-9
