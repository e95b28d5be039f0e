"""Every recipe of `reid train`, by name."""

from typing import Any

from training.job import Recipe

_ALL: list[Recipe[Any]] = []
RECIPES = {recipe.name: recipe for recipe in _ALL}
