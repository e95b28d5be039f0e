"""Every recipe of `reid train`, by name."""

from typing import Any

from training import tuning
from training.association import recipe as association
from training.c2f import (
    coarse,
    fine,
    proposals,
    reranking,
    softmax,
    viewpoint,
    windshield,
    windshield_set,
)
from training.c2f import paper as c2f
from training.detector import recipe as detector
from training.job import Recipe
from training.novem import attributes, pair_set
from training.novem import paper as novem
from training.shipped import recipe as shipped

_ALL: list[Recipe[Any]] = [
    tuning.RECIPE,
    c2f.RECIPE,
    softmax.RECIPE,
    coarse.RECIPE,
    proposals.RECIPE,
    viewpoint.RECIPE,
    windshield.RECIPE,
    windshield_set.RECIPE,
    fine.RECIPE,
    reranking.SEARCH,
    reranking.EVALUATION,
    *novem.RECIPES,
    pair_set.RECIPE,
    attributes.RECIPE,
    shipped.RECIPE,
    detector.RECIPE,
    association.RECIPE,
]
RECIPES = {recipe.name: recipe for recipe in _ALL}
