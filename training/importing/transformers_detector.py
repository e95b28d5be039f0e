"""Copies a detector in transformers' format into a bundle."""

import json
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from reid_ros.errors import InputError
from reid_ros.models.bundle import TRANSFORMERS, ModelCard
from reid_ros.models.hub import PREPROCESSOR, newest_folder
from reid_ros.models.preprocessing import Preprocessing
from training.importing import classes
from training.importing.request import SOFTMAX_EVEN_SCORE, Request, preprocessing

_WEIGHTS = "detector.safetensors"
# What these take, where no preprocessor's file says.
_SQUARE_TYPES, _SQUARE = ("rt_detr", "rt_detr_v2", "d_fine"), {"width": 640, "height": 640}
_SOFTMAX_TYPES = ("detr", "yolos", "table-transformer")
_ANY_SHAPE, _STRIDE = (1024, 576), 32
# Each of these can make transformers fetch code.
_UNTRUSTED = ("auto_map", "implementation", "quantization_config", "custom_pipelines")


def copy_transformers_detector(request: Request, out: Path, notes: list[str]) -> ModelCard:
    from transformers import MODEL_FOR_OBJECT_DETECTION_MAPPING
    from transformers.models.auto.configuration_auto import CONFIG_MAPPING

    is_local = Path(request.source).is_dir()
    folder = Path(request.source) if is_local else newest_folder(request.source)
    if not (config := _without_code(_read(folder / "config.json"))):
        raise InputError(
            f"{request.source} has no config.json, so it is not in transformers' format. "
            "Give an .onnx file, or a folder that save_pretrained() wrote."
        )
    kind = str(config.get("model_type"))
    if kind not in CONFIG_MAPPING or CONFIG_MAPPING[kind] not in MODEL_FOR_OBJECT_DETECTION_MAPPING:
        raise InputError(
            f"{request.source} is a '{kind}', which is none of transformers' own detectors, and "
            "a model's own code is never run. Export it to ONNX, or update transformers."
        )
    known = {int(number): name for number, name in config.get("id2label", {}).items()}
    names = classes.named(known, request.classes, len(known) or None, request.name)
    labels = classes.road_users(names, request.name)
    config.pop("label2id", None)
    config["id2label"] = {str(number): labels.get(number, name) for number, name in names.items()}
    _copy_weights(request, folder, out / _WEIGHTS)
    notes.append(classes.summary(names, labels))
    return ModelCard(
        architecture=TRANSFORMERS,
        options={"name": request.name, "config": config},
        preprocessing=_preprocessing(request, kind, _read(folder / PREPROCESSOR)),
        weights=_WEIGHTS,
        thresholds={"even_score": SOFTMAX_EVEN_SCORE} if kind in _SOFTMAX_TYPES else {},
    )


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
    except (OSError, ValueError, TypeError):
        raise InputError(f"{path} is not readable JSON. Save the model again.") from None


def _without_code(config: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _without_code(value) if isinstance(value, dict) else value
        for key, value in config.items()
        if not key.startswith("_") and not key.endswith(_UNTRUSTED)
    }


def _copy_weights(request: Request, folder: Path, path: Path) -> None:
    whole = folder / "model.safetensors"
    if not (files := [whole] if whole.exists() else sorted(folder.glob("model-*.safetensors"))):
        raise InputError(
            f"{request.source} has no model.safetensors, and a pickle is never loaded, since it "
            "can run code. If you trust it, load it yourself and call save_pretrained()."
        )
    tensors: dict[str, Any] = {}
    for file in files:
        try:
            tensors |= load_file(file)
        except (SafetensorError, OSError):
            raise InputError(f"{file} is damaged. Download or save it again.") from None
    save_file(tensors, path, {"format": "pt"})


def _preprocessing(request: Request, kind: str, stated: dict[str, Any]) -> Preprocessing:
    square = kind in _SQUARE_TYPES
    sides: Any = stated.get("size", _SQUARE if square else None)
    fixed = isinstance(sides, dict) and sides.keys() >= _SQUARE.keys()
    width, height = request.size or ((sides["width"], sides["height"]) if fixed else _ANY_SHAPE)
    size = preprocessing(width, height, request.pixels or "0-1")
    if not request.pixels and stated.get("do_normalize", not square):
        usual = Preprocessing(width=width, height=height)
        mean, std = stated.get("image_mean", usual.mean), stated.get("image_std", usual.std)
        size = Preprocessing(width=width, height=height, mean=mean, std=std)
    elif not request.pixels and not stated.get("do_rescale", True):
        size = preprocessing(width, height, "0-255")
    return size if fixed else size.model_copy(update={"stride": _STRIDE})
