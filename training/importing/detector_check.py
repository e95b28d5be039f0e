"""Tries an imported detector on a picture, beside the shipped one."""

from contextlib import suppress

import cv2
import numpy as np

from reid_ros.core.arrays import Floats32, Pixels
from reid_ros.core.boxes import corners, ious
from reid_ros.errors import InputError
from reid_ros.labels import LABELS
from reid_ros.models.bundle import Model, in_torch, load_models
from reid_ros.models.runtime import load_runner
from reid_ros.perception.detector import Detector

CHECK_PICTURE = "detector_check.jpg"
_SURE_SCORE, _SAME_IOU, _ENOUGH_SHARE = 0.7, 0.5, 1 / 3
_TOLERANCE = 0.02


def runnable(model: Model, picture: Pixels, notes: list[str]) -> Model:
    """A transformers detector, set to run in OpenVINO only if that gives what torch gives."""
    slow = in_torch({"detector": model})["detector"]
    try:
        expected = load_runner(slow, "cpu").on_pictures([picture])[0]
    except (RuntimeError, ValueError, TypeError, IndexError) as error:
        raise InputError(
            f"{model.card.options['name']} fails on a picture. Try the --size that it was "
            f"trained for. ({str(error).strip().splitlines()[0]})"
        ) from None
    if not np.isfinite(expected).all():
        raise InputError(f"{model.card.options['name']} gives NaN. Its weights are broken.")
    # Exporting and converting have no errors of their own kind.
    with suppress(Exception):
        if _agree(load_runner(model, "cpu").on_pictures([picture])[0], expected):
            return model
    notes.append("OpenVINO can't run it right, so on a CPU it runs in torch, which is slower.")
    return slow


def _agree(output: Floats32, expected: Floats32) -> bool:
    """On the surest boxes, in any order: queries that tie may change places."""
    surest = expected[np.argsort(-expected[:, 4:].sum(axis=1))[:10]]
    return bool(np.abs(surest[:, None] - output).max(axis=2).min(axis=1).max() < _TOLERANCE)


def check_detector(model: Model, picture: Pixels, name: str, notes: list[str]) -> Pixels:
    """The picture, with the boxes that the detector takes to be likelier than not."""
    detector = Detector(model, "cpu")
    found = detector.in_picture(picture, detector.even_score)
    sure = Detector(load_models()["detector"], "cpu").in_picture(picture, _SURE_SCORE)
    shared = int((ious(sure.boxes, found.boxes) > _SAME_IOU).any(axis=1).sum())
    notes.append(
        f"On {name} it finds {len(found)} road users, and {shared} of the {len(sure)} that the "
        f"shipped detector is sure of. {CHECK_PICTURE} shows them."
    )
    if shared < _ENOUGH_SHARE * len(sure):
        notes.append(
            "Warning: that is few. Try a --picture from your own cameras. If it misses those "
            "too, --classes, --pixels or --layout is wrong."
        )
    drawn = picture.copy()
    for edges, label, score in zip(corners(found.boxes), found.labels, found.scores, strict=True):
        left, top, right, bottom = edges.round().astype(int).tolist()
        cv2.rectangle(drawn, (left, top), (right, bottom), (0, 255, 255), 2)
        caption = f"{LABELS[label]} {score:.2f}"
        cv2.putText(drawn, caption, (left, top - 4), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (0, 255, 255))
    return drawn
