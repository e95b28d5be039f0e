"""The models that a recipe starts from, and those that it leaves."""

import copy
import shutil
from collections.abc import Sequence
from pathlib import Path

from torch import nn

from reid_ros.atomic_file import atomic_file
from reid_ros.models.bundle import (
    SHIPPED,
    Bundle,
    Model,
    ModelCard,
    Role,
    load_models,
    read_bundle,
    write_manifest,
)
from reid_ros.models.weights import save_model
from training import processes
from training.data.records import Record
from training.job import Job

MODEL_LABELLED = "model-labelled"


def earlier_models(job: Job, *needed: Role) -> Bundle:
    """All that --models holds, and the shipped model for each needed role that it lacks."""
    models = read_bundle(job.models) if job.models else {}
    shipped = read_bundle(SHIPPED)
    if any(role not in models for role in needed):
        load_models(job.models)  # Refuses a shipped head on another embedding.
    return {role: shipped[role] for role in needed} | models


def copy_models(models: Bundle, folder: Path) -> None:
    """Makes `folder` a bundle of these. Their files stay as they are, and so do their hashes."""

    def write() -> None:
        for model in models.values():
            for file in model.files:
                with atomic_file(folder / file.name) as draft:
                    shutil.copyfile(file, draft)
        write_manifest(folder, models)

    processes.once(write)


def add_model(
    folder: Path,
    role: Role,
    card: ModelCard,
    network: nn.Module,
    training_data: str,
    figures: dict[str, float],
) -> Model:
    card = card.model_copy(update={"training_data": training_data, "figures": figures})
    processes.once(lambda: save_model(folder, role, card, network))
    return read_bundle(folder)[role]


def halved(network: nn.Module) -> nn.Module:
    """A copy for the disk. Batch norms keep their digits, since their variances may not fit."""
    small = copy.deepcopy(network)
    for layer in small.modules():
        if isinstance(layer, nn.Conv2d | nn.Linear):
            layer.half()
    return small


def marked(name: str, records: Sequence[Record]) -> str:
    """The name of a data set or a row, which says so if it rests on unchecked proposals."""
    proposed = any(record.model_labelled for record in records)
    return f"{name}, {MODEL_LABELLED}" if proposed else name


def rests_on_proposals(models: Bundle) -> bool:
    roles: tuple[Role, ...] = ("viewpoint", "windshield", "fine")
    return any(
        MODEL_LABELLED in models[role].card.training_data for role in roles if role in models
    )
