"""`reid adapt`, from footage to a checked bundle."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
from torch import nn

from reid_ros.cameras.decoding import encoded_size
from reid_ros.cameras.frame import Frame
from reid_ros.errors import InputError
from reid_ros.models.bundle import Bundle, Model, ModelCard, Role, load_models
from reid_ros.models.networks.centre_point_detector import STRIDE
from reid_ros.models.preprocessing import Preprocessing
from reid_ros.models.weights import save_model
from reid_ros.perception.panorama import looks_down
from training.adapt import appearance, int8
from training.adapt.backgrounds import Backgrounds
from training.adapt.collage import Collages
from training.adapt.comparison import compare
from training.adapt.detector import calibrate, fit_detector
from training.adapt.footage import fingerprint, sample_frames
from training.adapt.identities import Identities, identities_of
from training.adapt.labels import Labels, clean
from training.adapt.settings import AdaptSettings
from training.adapt.sightings import sightings_of
from training.adapt.sprites import cut_sprites, draw_sprites
from training.adapt.teacher import Shot, teach
from training.bundles import MODEL_LABELLED, copy_models
from training.data.crops_csv import write_crops
from training.job import Job, Recipe
from training.progress import say
from training.tables import Table

_WORK = "work"
_HELD_BACK = 1 / 7
_MIN_BOXES = 20
_PANORAMA_ASPECT = 16 / 9
_TRAINING_DATA = f"One site's footage, {MODEL_LABELLED}; simulated vehicles; ImageNet weights."


def _work(job: Job, settings: AdaptSettings) -> list[Table]:
    frames = sample_frames(settings)
    # A killed run resumes from its checkpoints, unless the footage has changed.
    out, job = job.out, replace(job, out=job.out / _WORK / fingerprint(frames))
    size = _input_size(frames, settings.pixels)
    say(f"Labelling {len(frames)} images with the large detector.")
    lesson = teach(frames, size, job.device)
    seen, first = sightings_of(lesson), round(len(frames) * (1 - _HELD_BACK))
    backgrounds = Backgrounds(lesson.shots[:first])
    cleaned = clean(lesson, seen, backgrounds)
    learnt = seen.shots < first
    _require_traffic(*(int((cleaned.confirmed & part).sum()) for part in (learnt, ~learnt)))

    say("Teaching the small detector.")
    shots, labels = lesson.shots, cleaned.labels
    models: Bundle = {}
    agreements: dict[str, float] = {}
    models["detector"], agreements["detector"] = _detector(
        shots, labels, first, backgrounds, size, settings, job
    )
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


def _input_size(frames: list[Frame], pixels: int) -> Preprocessing:
    """In the shape of most of the pictures."""
    aspects = [
        _PANORAMA_ASPECT
        if looks_down(frame.geometry)
        else np.divide(*encoded_size(frame.encoded()))
        for frame in frames
        if frame.encoded
    ]
    if not aspects:
        raise InputError("none of the footage's images could be decoded.")
    aspect = float(np.median(aspects))
    width, height = (STRIDE * round((pixels * r) ** 0.5 / STRIDE) for r in (aspect, 1 / aspect))
    return Preprocessing(width=width, height=height)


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
    shots: list[Shot],
    labels: list[Labels],
    first: int,
    backgrounds: Backgrounds,
    size: Preprocessing,
    settings: AdaptSettings,
    job: Job,
) -> tuple[Model, float]:
    pictures = [shot.picture for shot in shots]
    real = cut_sprites(shots[:first], labels[:first], backgrounds)
    simulated = draw_sprites(settings.simulated, np.random.default_rng(job.seed))
    collages = Collages(pictures[:first], labels[:first], real, simulated)
    network = fit_detector(collages, size, settings.detector, job)
    calibrate(network, size, pictures[first:], labels[first:])
    card = ModelCard(architecture="centre_point_detector", preprocessing=size)
    model = _saved(job, "detector", card, network)
    return int8.quantize(model, pictures[:first], pictures[first:], int8.same_boxes)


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
