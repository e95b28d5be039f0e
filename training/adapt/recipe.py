"""`reid adapt`, from footage to a checked bundle."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
from torch import nn

from reid_ros.errors import InputError
from reid_ros.models.bundle import Bundle, Model, ModelCard, Role, load_models
from reid_ros.models.networks.pyramid_detector import STRIDE
from reid_ros.models.preprocessing import Preprocessing
from reid_ros.models.weights import save_model
from training import int8
from training.adapt import appearance
from training.adapt.backgrounds import Backgrounds
from training.adapt.comparison import compare
from training.adapt.footage import fingerprint, sample_frames
from training.adapt.identities import Identities, identities_of
from training.adapt.labels import clean
from training.adapt.settings import AdaptSettings
from training.adapt.sightings import sightings_of
from training.adapt.teacher import teach
from training.bundles import MODEL_LABELLED, copy_models
from training.data.crops_csv import write_crops
from training.detector.batches import Batches
from training.detector.calibration import calibrate
from training.detector.fitting import fit_detector, starting_network
from training.detector.mosaic import Mosaics
from training.detector.picture_sets import Example
from training.detector.sprites import render_sprites
from training.job import Job, Recipe
from training.progress import say
from training.tables import Table

_WORK = "work"
_HELD_BACK = 1 / 7
_MIN_BOXES = 20
_TRAINING_DATA = f"One site's footage, {MODEL_LABELLED}; simulated vehicles; the default models."


def _work(job: Job, settings: AdaptSettings) -> list[Table]:
    frames = sample_frames(settings)
    # A killed run resumes from its checkpoints, unless the footage has changed.
    out, job = job.out, replace(job, out=job.out / _WORK / fingerprint(frames))
    if not frames:
        raise InputError("none of the footage's images could be decoded.")
    size = _input_size(settings.pixels)
    say(f"Labelling {len(frames)} images with the large detector.")
    lesson = teach(frames, size, job.device)
    seen, first = sightings_of(lesson), round(len(frames) * (1 - _HELD_BACK))
    cleaned = clean(lesson, seen, Backgrounds(lesson.shots[:first]))
    learnt = seen.shots < first
    _require_traffic(*(int((cleaned.confirmed & part).sum()) for part in (learnt, ~learnt)))

    say("Tuning the default detector.")
    examples = [
        Example(shot.picture, (shot.picture.shape[1], shot.picture.shape[0]), labels)
        for shot, labels in zip(lesson.shots, cleaned.labels, strict=True)
    ]
    models: Bundle = {}
    agreements: dict[str, float] = {}
    models["detector"], agreements["detector"] = _detector(examples, first, size, settings, job)
    site = identities_of(lesson, seen, cleaned.confirmed & learnt)
    identities = len({record.identity for record in site.records})
    if identities >= appearance.MIN_IDENTITIES:
        say(f"Tuning the matcher on {identities} vehicles.")
        matching, agreements["embedding"] = _matching(site, settings, job)
        models |= matching
    else:
        say(f"Only {identities} vehicles were seen by two cameras, so the default matcher stays.")

    say("Comparing with the default models.")
    comparison = compare(lesson, seen, cleaned, first, load_models() | models, job.device)
    if faults := comparison.faults:
        shutil.rmtree(out / _WORK)
        raise InputError(
            f"no bundle was written. On footage held back from training, {' and '.join(faults)}. "
            "Record longer footage with more traffic, or raise --steps or --pixels."
        )
    measured = {"cameras": comparison.found, "figures": comparison.table.rows["adapted"]}
    detector = models["detector"]
    models["detector"] = replace(detector, card=detector.card.model_copy(update=measured))
    if settings.export:
        write_crops(out / "identities", identities_of(lesson, seen, cleaned.confirmed).records)
    copy_models(models, out)
    shutil.rmtree(out / _WORK)
    counts = {"boxes": {name: float(count) for name, count in cleaned.counts.items()}}
    return [
        Table(title="Labels", rows=counts, note=f"{len(frames)} images, {MODEL_LABELLED}."),
        Table(
            title="int8 against floats",
            rows={"agreement": agreements},
            note="A network that agrees too little runs in floats.",
        ),
        comparison.table,
    ]


def _input_size(pixels: int | None) -> Preprocessing:
    usual = load_models()["detector"].card.preprocessing
    assert usual is not None
    scale = (pixels / (usual.width * usual.height)) ** 0.5 if pixels else 1
    width, height = (STRIDE * round(scale * side / STRIDE) for side in (usual.width, usual.height))
    return usual.model_copy(update={"width": width, "height": height})


def _require_traffic(learnt: int, held: int) -> None:
    if min(learnt, held) < _MIN_BOXES:
        raise InputError(
            f"the footage has too little traffic: {learnt} boxes of vehicles to learn from, and "
            f"{held} in its last part to check on. Each needs {_MIN_BOXES}. Record a busier time."
        )


def _saved(job: Job, role: Role, card: ModelCard, network: nn.Module) -> Model:
    card = card.model_copy(update={"training_data": _TRAINING_DATA})
    return save_model(job.out, role, card, network)


def _detector(
    examples: list[Example], first: int, size: Preprocessing, settings: AdaptSettings, job: Job
) -> tuple[Model, float]:
    network, learnt, held = starting_network({}), examples[:first], examples[first:]
    sprites = render_sprites(settings.simulated, np.random.default_rng(job.seed))
    batches = Batches(Mosaics([learnt], [1], size.width * size.height), sprites)
    fit_detector(network, batches, size, settings.detector, job)
    calibrate(network, size, held)
    card = ModelCard(architecture="pyramid_detector", preprocessing=size)
    seen, unseen = ([example.picture() for example in part] for part in (learnt, held))
    return int8.quantize(_saved(job, "detector", card, network), seen, unseen, int8.same_boxes)


def _matching(site: Identities, settings: AdaptSettings, job: Job) -> tuple[Bundle, float]:
    fitted = appearance.fit_appearance(site, settings, job)
    crops = [record.picture() for record in site.records]
    embedding, agreement = int8.quantize(
        _saved(job, "embedding", appearance.CARD, fitted.embedding),
        crops[::2],
        crops[1::2],
        int8.same_descriptors,
    )
    card = ModelCard(
        architecture="siamese_head",
        options={"width": appearance.CARD.options["width"]},
        embedding=embedding.hash,
        thresholds=fitted.thresholds | {"symmetric": 1},
    )
    matcher = _saved(job, "matcher", card, fitted.matcher)
    # The embedding keeps the default one's distances, so the windshields keep their weight.
    return {"embedding": embedding, "matcher": matcher, "fine": load_models()["fine"]}, agreement


RECIPE = Recipe("adapt", "A bundle for one site.", AdaptSettings(sources=(Path(),)), _work)
