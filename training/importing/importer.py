"""Imports a model: reads it, checks it and settles its thresholds, and only then writes it."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from reid_ros.core.report import EVEN_SCORE
from reid_ros.errors import InputError
from reid_ros.matching.picture_files import read_picture, write_picture
from reid_ros.models.bundle import (
    MANIFEST,
    Bundle,
    Model,
    ModelCard,
    Role,
    read_bundle,
    write_manifest,
)
from reid_ros.models.runtime import load_runner
from training.bundles import copy_models
from training.cosine_matcher import FITTED_LIMIT, SIMULATED_LIMIT, add_cosine_matcher, drawn_pairs
from training.data.checks import check_identities
from training.data.layouts import read_dataset
from training.data.pairs import POSITIVE_SHARE
from training.data.records import Record
from training.features import picture_batches
from training.importing import samples
from training.importing.detector_check import CHECK_PICTURE, check_detector, runnable
from training.importing.even_score import fit_even_score, labelled_pictures
from training.importing.onnx_detector import onnx_detector_card
from training.importing.onnx_embedding import onnx_embedding_card
from training.importing.request import Request
from training.importing.transformers_detector import copy_transformers_detector

_MIN_IDENTITIES = 10


def import_into(out: Path, request: Request, overwrite: bool = False) -> list[str]:
    """Adds the model to the bundle in `out`. Returns what the user should know of it."""
    notes: list[str] = []
    kept = _kept(out, request, overwrite, notes)
    with TemporaryDirectory(prefix="reid-") as scratch:
        draft = Path(scratch)
        (_detector if request.role == "detector" else _embedding)(request, draft, notes)
        try:
            copy_models(kept | read_bundle(draft), out)
            if (draft / CHECK_PICTURE).exists():
                shutil.copyfile(draft / CHECK_PICTURE, out / CHECK_PICTURE)
        except OSError as error:
            raise InputError(f"can't write to {out}: {error.strerror}.") from None
    return notes


def _kept(out: Path, request: Request, overwrite: bool, notes: list[str]) -> Bundle:
    """The models in `out` that stay."""
    if not (out / MANIFEST).exists():
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise InputError(f"{out} holds other files and no bundle. Choose a new or empty --out.")
        return {}
    held = read_bundle(out)
    gone: set[Role] = {role for role in held if role == request.role}
    if request.role == "embedding":
        gone |= {role for role, model in held.items() if model.card.embedding or role == "fine"}
    if gone and not overwrite:
        raise InputError(
            f"{out} already holds: {', '.join(sorted(gone))}. "
            "Choose another --out, or pass --overwrite."
        )
    notes += [f"Taken out of the bundle: the former {role}." for role in sorted(gone)]
    return {role: model for role, model in held.items() if role not in gone}


def _with_file(request: Request, card: ModelCard, draft: Path) -> Model:
    shutil.copyfile(request.source, draft / str(card.weights))
    return Model(card, draft)


def _detector(request: Request, draft: Path, notes: list[str]) -> None:
    labelled = labelled_pictures(request.data) if request.data else []
    given = request.picture or (
        max(labelled, key=lambda p: len(p.names)).path if labelled else None
    )
    picture = read_picture(given) if given else samples.street_picture()
    if request.is_onnx:
        model = _with_file(request, onnx_detector_card(request, picture, notes), draft)
    else:
        card = copy_transformers_detector(request, draft, notes)
        model = runnable(Model(card, draft), picture, notes)
    even = request.even_score or model.card.thresholds.get("even_score", EVEN_SCORE)
    figures: dict[str, float] = {}
    origin = "as given" if request.even_score else "assumed. --data fits it"
    if labelled:
        even, figures = fit_even_score(model, labelled)
        origin = f"fitted to {len(labelled)} pictures, on which it gives " + " and ".join(
            f"a {name} of {value:.2f}" for name, value in figures.items()
        )
    notes.append(f"even_score is {even:g}, {origin}.")
    fitted = {f"{name} (fitted pictures)": round(float(v), 3) for name, v in figures.items()}
    update = {"thresholds": {"even_score": even}, "figures": fitted}
    model = Model(model.card.model_copy(update=update), draft)
    name = given.name if given else "a simulated junction"
    write_picture(draft / CHECK_PICTURE, check_detector(model, picture, name, notes))
    write_manifest(draft, {"detector": model})


def _labelled_crops(data: Path) -> list[Record]:
    """The test side if there is one, since the embedding has probably learnt the other."""
    dataset = read_dataset(data)
    check_identities(dataset)
    records = dataset.test_records() or dataset.train
    if (count := len({record.identity for record in records})) < _MIN_IDENTITIES:
        raise InputError(
            f"{data} has {count} vehicles to fit a matcher to, and that needs {_MIN_IDENTITIES}. "
            "Add more, or leave out --data."
        )
    return records


def _embedding(request: Request, draft: Path, notes: list[str]) -> None:
    records = _labelled_crops(request.data) if request.data else samples.vehicle_crops()
    model = _with_file(request, onnx_embedding_card(request, records[0].picture(), notes), draft)
    write_manifest(draft, {"embedding": model})
    data = request.data.resolve().name if request.data else "simulated vehicles"
    limit = FITTED_LIMIT if request.data else SIMULATED_LIMIT
    drawn, runner = drawn_pairs(records), load_runner(model, "cpu")
    descriptors = np.vstack([runner.on_pictures(part) for part in picture_batches(drawn.records)])
    precision = add_cosine_matcher(model, descriptors, drawn, limit, data)
    notes.append(f"Its AP on {data} is {precision:.2f}, where chance is {POSITIVE_SHARE}.")
    notes.append(
        f"The matcher is fitted to those, and its evidence stays within {limit:g} in log-odds."
        + " Appearance then only supports position. --data fits a stronger one."
        * (not request.data)
    )
