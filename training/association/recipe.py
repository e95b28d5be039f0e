"""`reid train association`.

The pairs that the tracker meets depend on its own decisions. So each round runs it with the latest
model, labels what it met, and fits the model to that (DAgger; Ross et al., 2011).
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt
from safetensors.numpy import load_file, save

from reid_ros.atomic_file import atomic_file
from reid_ros.errors import InputError
from reid_ros.fusion.tracking.model import ARCHITECTURE, LAYERS, AssociationModel
from reid_ros.models.bundle import ModelCard, load_models, read_bundle
from reid_ros.models.networks.association_perceptron import Network
from reid_ros.models.weights import load_network
from reid_ros.settings import FusionSettings
from training import processes
from training.association.drivers import Beginner, Reckless
from training.association.examples import Examples, refereed
from training.association.figures import figures_of
from training.association.fitting import fit_network, in_numpy
from training.association.scenes import Scene, labelled_scene, labelled_scenes, simulated_scene
from training.bundles import add_model, copy_models
from training.job import NO_DATA, Job, Recipe
from training.progress import with_bar
from training.settings import Settings
from training.tables import Table

_CARD = ModelCard(architecture=ARCHITECTURE, options={"layers": LAYERS})
_REMEMBERED_ROUNDS = 4
_RECKLESS_SHARE = 0.2
_HELD_OUT = "simulated, held out"
_SEEDS_PER_RUN = 10**6


class AssociationSettings(Settings):
    rounds: PositiveInt = 3
    scenes: PositiveInt = 1000
    """How many are simulated in each round."""
    steps: PositiveInt = 7000
    """Batches in each round."""
    learning_rate: PositiveFloat = 0.004
    real_share: PositiveFloat = 0.25
    """What the labelled scenes of --data count for, against the simulated ones."""
    afresh: bool = False
    """Starts from nothing, and not from the model of --models or the shipped one."""
    appearance_only: bool = False
    """Fits only the weights that read the Siamese score and C2F, which needs far fewer scenes."""
    held_out: NonNegativeInt = 100
    """How many more are simulated, for the figures."""


def _work(job: Job, settings: AssociationSettings) -> list[Table]:
    if processes.count() > 1:
        raise InputError("this recipe runs in one process. Start it without torchrun.")
    models, first_seed = load_models(job.models), job.seed * _SEEDS_PER_RUN
    folders = labelled_scenes(job.data) if job.data != NO_DATA else []
    real = [
        labelled_scene(folder, models)
        for folder in with_bar(folders, "reading scenes", len(folders))
    ]
    network = (
        Network(LAYERS) if settings.afresh else cast(Network, load_network(models["association"]))
    )
    model, remembered = Beginner() if settings.afresh else in_numpy(network), []
    for number in range(settings.rounds):
        start = first_seed + settings.held_out + number * settings.scenes
        gather = partial(
            _gathered, range(start, start + settings.scenes), real, settings.real_share, model
        )
        remembered.append(_kept(job.out / "stages" / f"round_{number + 1}", gather))
        # What a beginner's mistakes lead to never happens again.
        del remembered[: 1 if settings.afresh and number in (1, 2) else -_REMEMBERED_ROUNDS]
        examples = Examples.joined(*remembered)
        steps, rate, stage = settings.steps, settings.learning_rate, f"round_{number + 1}"
        fit_network(network, examples, steps, rate, job, stage, settings.appearance_only)
        model = in_numpy(network)

    rng, seeds = np.random.default_rng(job.seed), range(first_seed, first_seed + settings.held_out)
    groups: dict[str, Iterable[Scene]] = {
        f"{folder.name}, fitted to": [scene] for folder, scene in zip(folders, real, strict=True)
    }
    if seeds:
        groups[_HELD_OUT] = map(simulated_scene, with_bar(seeds, "scoring", len(seeds)))
    rows = {
        name: figures_of(refereed(scene, model, FusionSettings(), rng) for scene in scenes)
        for name, scenes in groups.items()
    }
    earlier = read_bundle(job.models) if job.models else {}
    copy_models({role: each for role, each in earlier.items() if role != "association"}, job.out)
    sources = [
        f"{settings.rounds * settings.scenes} simulated scenes",
        *(folder.name for folder in folders),
    ]
    data = "; ".join(sources + ["an earlier association model"] * (not settings.afresh)) + "."
    figures = {
        f"{name} (synthetic)": round(value, 3) for name, value in rows.get(_HELD_OUT, {}).items()
    }
    add_model(job.out, "association", _CARD, network, data, figures)
    return [Table(title="Association", rows=rows)]


def _gathered(
    seeds: range, real: Sequence[Scene], real_share: float, model: AssociationModel
) -> Examples:
    rng, parts = np.random.default_rng(seeds.start), []
    for seed in with_bar(seeds, "tracking", len(seeds)):
        settings = FusionSettings(merge_probability=rng.choice((0.9, 0.9, 0.9, 0.6, 0.99)).item())
        driver = Reckless(model) if rng.random() < _RECKLESS_SHARE else model
        parts.append(refereed(simulated_scene(seed), driver, settings, rng).examples())
    simulated = Examples.joined(*parts)
    labelled = [refereed(scene, model, FusionSettings(), rng).examples() for scene in real]
    for examples in filter(len, labelled):
        examples.weights[:] *= (
            real_share * simulated.weights.sum() / examples.weights.sum() / len(real)
        )
    return Examples.joined(simulated, *labelled)


def _kept(folder: Path, gather: Callable[[], Examples]) -> Examples:
    """On the disk, for a run that is resumed."""
    path = folder / "examples.safetensors"
    if not path.exists():
        content = save(vars(gather()))
        with atomic_file(path) as draft:
            draft.write_bytes(content)
    return Examples(**load_file(path))


RECIPE = Recipe(
    "association",
    "What decides merges, on simulated scenes and on labelled ones.",
    AssociationSettings(),
    _work,
    needs_data=False,
)
