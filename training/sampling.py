"""Which records go into each batch of an epoch."""

import math

import numpy as np

from reid_ros.core.arrays import Ints


def shuffled_batches(count: int, size: int, rng: np.random.Generator) -> list[Ints]:
    """Each index once. Batches are evened out, because batch norm can't take a lone leftover."""
    return np.array_split(rng.permutation(count), max(min(math.ceil(count / size), count // 2), 1))


def identity_batches(
    groups: list[Ints], identities: int, pictures: int, rng: np.random.Generator
) -> list[Ints]:
    """One pass over the identities, P of them to a batch and K pictures of each.

    An identity with fewer than K pictures repeats some. The last batch is filled from the first.
    """
    order = np.resize(
        rng.permutation(len(groups)), (math.ceil(len(groups) / identities), identities)
    )
    return [
        np.concatenate([np.resize(rng.permutation(groups[group]), pictures) for group in batch])
        for batch in order
    ]


def pair_batches(groups: list[Ints], pairs: int, rng: np.random.Generator) -> list[Ints]:
    """Batches of `pairs` positive and as many negative pairs, as many pictures as there are."""

    def pair(same: bool) -> Ints:
        one, other = rng.choice(len(groups), 2, replace=False)
        if same:
            return np.resize(rng.permutation(groups[one]), 2)
        return np.array([rng.choice(groups[one]), rng.choice(groups[other])])

    count = math.ceil(sum(map(len, groups)) / (4 * pairs))
    kinds = [True] * pairs + [False] * pairs
    return [np.concatenate([pair(same) for same in kinds]) for _ in range(count)]
