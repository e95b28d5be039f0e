import numpy as np

from training.shipped.sources import Fold, read_sources


def test_no_real_vehicle_is_both_learnt_from_and_scored(real_data):
    sources = read_sources(real_data)
    assert sources.early.times_s.max() < 24 <= sources.late.times_s.min()
    assert not set(sources.early.identities) & set(sources.late.identities)
    folds = [Fold(index, 4) for index in range(4)]
    held = [set(fold.held(sources.four_wheelers).identities) for fold in folds]
    assert sum(map(len, held)) == len(set.union(*held)) == 217
    for fold in folds:
        scored = fold.held(sources.roundabout).identities
        assert not np.isin(scored, fold.kept(sources.early).identities).any()
