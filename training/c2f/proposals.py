"""Drafts the viewpoint and windshield labels that VehicleID lacks, for a person to correct."""

from collections import Counter
from dataclasses import replace

import numpy as np
from pydantic import PositiveInt

from training import processes
from training.bundles import MODEL_LABELLED, earlier_models
from training.c2f.inference import with_viewpoints, with_windshields
from training.data.checks import check_readable
from training.data.coco import write_coco
from training.data.crops_csv import write_crops
from training.data.layouts import read_dataset
from training.data.splits import with_tests
from training.features import torch_describer
from training.job import Job, Recipe
from training.settings import Settings
from training.tables import Table

VIEWPOINTS_FOLDER, WINDSHIELDS_FOLDER = "viewpoints", "windshields"


class ProposalSettings(Settings):
    viewpoints: PositiveInt = 5600
    """At most this many training pictures get a viewpoint."""
    windshields: PositiveInt = 700
    """At most this many get a windshield box."""


def _work(job: Job, settings: ProposalSettings) -> list[Table]:
    dataset = with_tests(read_dataset(job.data))
    order = np.random.default_rng(job.seed).permutation(len(dataset.train))
    sample = [
        replace(dataset.train[index], model_labelled=True)
        for index in order[: max(settings.viewpoints, settings.windshields)]
    ]
    check_readable(sample)
    models = earlier_models(job, "embedding", "viewpoint", "windshield")
    describer = torch_describer(models, job.device)
    viewed = with_viewpoints(describer, sample[: settings.viewpoints])
    boxed = with_windshields(describer, sample[: settings.windshields])
    processes.once(lambda: write_crops(job.out / VIEWPOINTS_FOLDER, viewed))
    processes.once(lambda: write_coco(job.out / WINDSHIELDS_FOLDER, boxed))
    counts = Counter(record.labels["viewpoint"] for record in viewed)
    counts.update("windshield" if record.windshields else "no windshield" for record in boxed)
    return [
        Table(
            title=f"Proposed labels, {MODEL_LABELLED}",
            rows={name: {"pictures": count} for name, count in counts.items()},
            note=f"Data: {dataset.name}. Set model_labelled to 0 for each picture that you check.",
        )
    ]


RECIPE = Recipe(
    "c2f-propose", "Propose viewpoint and windshield labels to correct.", ProposalSettings(), _work
)
