"""The card of an ONNX detector, from its metadata and from its output on one picture."""

import ast
from pathlib import Path
from typing import Any

import numpy as np

from reid_ros.core.arrays import Pixels
from reid_ros.errors import InputError, unknown_name
from reid_ros.models.bundle import ONNX_DETECTOR, ModelCard
from reid_ros.models.onnx_file import metadata, read_onnx
from reid_ros.models.onnx_layouts import (
    DEPLOY_OUTPUTS,
    LAYOUTS,
    LOGITS_OUTPUTS,
    Outputs,
    main_output,
)
from reid_ros.models.onnx_network import OnnxNetwork, picture_input
from reid_ros.models.runtime import ALL_CORES
from training.importing import classes
from training.importing.onnx_input import inner_scale, input_size
from training.importing.request import SOFTMAX_EVEN_SCORE, PixelScale, Request, preprocessing

_USUAL_SIDE = 640
_LETTERBOXED, _GREY = ("yolo", "yolov5", "end-to-end"), 114
_STRIDES = ((8, 16, 32), (8, 16, 32, 64), (4, 8, 16, 32), (16, 32))
_MAX_FRACTION = 2
_MASK_VALUES = 32


def onnx_detector_card(request: Request, picture: Pixels, notes: list[str]) -> ModelCard:
    path = Path(request.source)
    network = read_onnx(path)
    if (task := metadata(network, "task")) not in (None, "detect", "segment", "pose"):
        raise InputError(f"{path} is for the task '{task}', which gives no upright boxes.")
    fixed = input_size(network, request)
    width, height = fixed or _trained_size(network)
    pixels: PixelScale = request.pixels or inner_scale(network, request) or "0-1"
    probe = preprocessing(width, height, pixels)
    [outputs] = OnnxNetwork(path, probe, ALL_CORES)(probe.batch([picture]))
    known = _names(network)
    layout = request.layout or _layout(outputs, width, height, len(known))
    if layout not in LAYOUTS:
        raise unknown_name("layout", layout, list(LAYOUTS))

    count = len(known) or _class_count(outputs, layout)
    if not known and count == len(classes.COCO):
        known = classes.COCO
        if not request.classes:
            notes.append("It names no classes and has 80, so they are taken for COCO's.")
    names = classes.named(known, request.classes, None if layout == "logits" else count, path.name)
    labels = classes.road_users(names, path.name)
    _require_fit(request, outputs, layout, max(names) + 1)
    exclusive = layout == "logits" and outputs["logits"].shape[1] > max(names) + 1
    if exclusive and not request.pixels:
        pixels = inner_scale(network, request) or "imagenet"

    size = preprocessing(width, height, pixels)
    if layout in _LETTERBOXED:
        shaping = {"letterbox": _GREY}
        free = picture_input(network, path).partial_shape[3].is_dynamic
        if free and isinstance(stride := _literal(network, "stride"), int):
            # It takes any size, so no time need be spent on grey. 16:9 gets the full width.
            shaping = {"stride": stride} | ({} if fixed else {"height": width * 9 // 16})
        size = size.model_copy(update=shaping)
    notes += [f"Layout: {layout}, on pixels of {pixels}.", classes.summary(names, labels)]
    if licence := metadata(network, "license"):
        notes.append(f"Its weights keep their own licence: {licence}.")
    return ModelCard(
        architecture=ONNX_DETECTOR,
        options={
            "name": request.name,
            "layout": layout,
            "classes": max(names) + 1,
            "labels": {str(number): label for number, label in labels.items()},
        },
        preprocessing=size,
        weights="detector.onnx",
        thresholds={"even_score": SOFTMAX_EVEN_SCORE} if exclusive else {},
    )


def _layout(outputs: Outputs, width: int, height: int, names: int) -> str:
    if outputs.keys() >= set(DEPLOY_OUTPUTS):
        return "rtdetr-deploy"
    if outputs.keys() >= set(LOGITS_OUTPUTS):
        return "logits"
    if (main := main_output(outputs)).ndim == 2 and min(main.shape) > 4:
        rows, columns = main.shape
        cells = [sum((width // s) * (height // s) for s in strides) for strides in _STRIDES]
        if columns in cells:
            return "yolo"
        if rows / 3 in cells:
            return "yolov5"
        fractions = 0 < np.abs(main[:, :4]).max() < _MAX_FRACTION
        if columns >= 6 and (main[:, 5] == main[:, 5].round()).all():
            return "rtdetr-top" if fractions else "end-to-end"
        if fractions and rows not in cells and names in (0, columns - 4):
            return "rtdetr"
    raise InputError(
        f"the model gives {_shapes(outputs)}, which is no detector's layout that we know. "
        "docs/own_models.md lists them, for --layout. An embedding needs --role embedding."
    )


def _class_count(outputs: Outputs, layout: str) -> int | None:
    """Unknown where each row holds its class's number."""
    main = main_output(outputs)
    masks = _MASK_VALUES * any(o.ndim == 3 and len(o) == _MASK_VALUES for o in outputs.values())
    rows, columns = (*main.shape, 0, 0)[:2]
    counts = {"yolo": rows - 4 - masks, "yolov5": columns - 5 - masks, "rtdetr": columns - 4}
    return counts.get(layout)


def _require_fit(request: Request, outputs: Outputs, layout: str, count: int) -> None:
    try:
        boxes, scores = LAYOUTS[layout](outputs, count, np.ones(4))
        fits = boxes.shape == (len(scores), 4) and scores.shape[1:] == (count,)
    except (IndexError, KeyError, ValueError):
        fits = False
    if not fits or not (np.isfinite(boxes).all() and ((scores >= 0) & (scores <= 1.001)).all()):
        raise InputError(
            f"{request.source} gives {_shapes(outputs)}. Read as '{layout}' with {count} classes, "
            "that isn't boxes with scores from 0 to 1. Check --layout and --classes."
        )


def _shapes(outputs: Outputs) -> str:
    return ", ".join(f"{name} {list(values.shape)}" for name, values in outputs.items())


def _trained_size(network: Any) -> tuple[int, int]:
    match _literal(network, "imgsz"):
        case [int(height), int(width)]:
            return width, height
    return _USUAL_SIDE, _USUAL_SIDE


def _names(network: Any) -> classes.Names:
    names = _literal(network, "names")
    if isinstance(names, list):
        names = dict(enumerate(names))
    pairs = names.items() if isinstance(names, dict) else ()
    return {int(number): str(name) for number, name in pairs if str(number).isdecimal()}


def _literal(network: Any, key: str) -> Any:
    """ultralytics writes its metadata as Python's literals."""
    try:
        return ast.literal_eval(metadata(network, key) or "None")
    except (ValueError, SyntaxError, TypeError):
        return None
