import numpy as np

from training.sampling import identity_batches, pair_batches, shuffled_batches

# Identity n has the pictures 10n, 10n + 1 and so on.
GROUPS = [np.arange(size) + 10 * n for n, size in enumerate([6, 2, 4, 5, 9, 4, 8])]


def test_an_epoch_passes_every_identity_in_full_batches_of_p_by_k():
    batches = np.array(identity_batches(GROUPS, 3, 4, np.random.default_rng(0))).reshape(3, 3, 4)
    identities = batches // 10
    assert (identities == identities[..., :1]).all()
    assert set(identities.flat) == set(range(7))
    assert all(len(set(batch.flat)) == 3 for batch in identities)
    assert all(len(set(run)) == (2 if run[0] // 10 == 1 else 4) for run in batches.reshape(-1, 4))


def test_a_softmax_batch_is_half_positive_and_half_negative_pairs():
    for batch in pair_batches(GROUPS, 4, np.random.default_rng(0)):
        first, second = batch.reshape(8, 2).T
        assert (first // 10 == second // 10).tolist() == [True] * 4 + [False] * 4
        assert (first != second).all()


def test_shuffled_batches_hold_each_index_once_and_none_alone():
    batches = shuffled_batches(9, 4, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(9))
    assert [len(batch) for batch in batches] == [3, 3, 3]
