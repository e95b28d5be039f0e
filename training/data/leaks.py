"""Tells when a model is scored on vehicles that it learnt from."""

import re

from reid_ros.models.bundle import SHIPPED, Bundle, read_bundle
from training.data.records import Dataset
from training.data.two_camera_crops import is_two_camera_crops
from training.progress import say


def leak_warning(models: Bundle, dataset: Dataset) -> str:
    """Says it, and returns it for a table's note. Empty if nothing is known against the figures.

    Recipes keep to a data set's split, but the shipped models learnt from the whole of theirs.
    """
    name = "two_camera_crops" if is_two_camera_crops(dataset) else dataset.name
    # A set's name is followed by its credit.
    credited = re.compile(rf"(?<![\w-]){re.escape(name)} \(")
    shipped = read_bundle(SHIPPED)
    roles = [
        role
        for role in ("embedding", "fine")
        if role in models
        and shipped[role].card.training_data in models[role].card.training_data
        and credited.search(shipped[role].card.training_data)
    ]
    if not roles:
        return ""
    warning = (
        f"Warning: the shipped weights behind these models ({', '.join(roles)}) trained on {name}, "
        "also on vehicles that are scored here, so the figures are too high. "
        "docs/models.md has those for unseen vehicles."
    )
    say(warning)
    return f" {warning}"
