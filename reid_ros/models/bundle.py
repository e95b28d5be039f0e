"""Bundles: a folder with a manifest and one file per model, in safetensors or imported ONNX."""

import hashlib
import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from reid_ros.atomic_file import atomic_file
from reid_ros.errors import InputError, invalid
from reid_ros.models.hub import weights_digest
from reid_ros.models.preprocessing import Preprocessing

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
SHIPPED = Path(__file__).resolve().parents[1] / "weights"
LARGE = SHIPPED / "large"
TRANSFORMERS = "transformers_detector"
ONNX_DETECTOR, ONNX_EMBEDDING = "onnx_detector", "onnx_embedding"
_log = logging.getLogger(__name__)

Role = Literal["detector", "embedding", "matcher", "viewpoint", "windshield", "fine", "association"]


class ModelCard(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    architecture: str = Field(pattern=r"^[a-z][a-z0-9_]*$")
    """A module of reid_ros.models.networks, or ONNX_DETECTOR or ONNX_EMBEDDING."""
    options: dict[str, Any] = {}
    """The keyword arguments of that module's `Network`."""
    preprocessing: Preprocessing | None = None
    """Absent for a model that reads descriptors and not pictures."""
    embedding: str | None = None
    """The hash of the embedding whose descriptors the model reads."""
    weights: str | None = Field(default=None, pattern=r"^[\w-]+\.(safetensors|onnx)$")
    """Absent for a model that comes from the hub."""
    cpu: Literal["openvino", "openvino_int8", "torch"] = "openvino"
    quantized: str | None = Field(default=None, pattern=r"^[\w-]+\.safetensors$")
    """The int8 version that was checked against the weights, which the CPU runs in their place."""
    cameras: dict[str, float] | None = None
    """Of a site's detector: for each camera, the share of the large detector's boxes it found."""
    thresholds: dict[str, float] = {}
    training_data: str = ""
    figures: dict[str, float] = {}

    @property
    def is_onnx(self) -> bool:
        return self.architecture in (ONNX_DETECTOR, ONNX_EMBEDDING)

    @model_validator(mode="after")
    def _onnx_is_whole(self) -> Self:
        if self.is_onnx != (self.weights or "").endswith(".onnx"):
            raise ValueError(f"an .onnx file goes with {ONNX_DETECTOR} or {ONNX_EMBEDDING} alone")
        if self.is_onnx and not self.preprocessing:
            raise ValueError("an ONNX model needs its preprocessing")
        if self.preprocessing and self.preprocessing.letterbox is not None and not self.is_onnx:
            raise ValueError("only an ONNX detector takes a letterbox")
        return self


class Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format_version: int = Field(ge=1, le=FORMAT_VERSION)
    models: dict[Role, ModelCard]


@dataclass(frozen=True)
class Model:
    card: ModelCard
    folder: Path

    @property
    def weights(self) -> Path | None:
        return self.folder / self.card.weights if self.card.weights else None

    @property
    def files(self) -> list[Path]:
        return [self.folder / name for name in (self.card.weights, self.card.quantized) if name]

    @cached_property
    def hash(self) -> str:
        """16 hex digits that are the same wherever the model computes the same."""
        card, size = self.card, self.card.preprocessing
        # Fields that came later leave the hashes of earlier models as they were.
        unused = {name for name in ("stride", "letterbox") if getattr(size, name, None) is None}
        recipe = card.model_dump_json(
            include={"architecture", "options", "preprocessing"}, exclude={"preprocessing": unused}
        )
        weights = self.weights.read_bytes() if self.weights else b""
        if card.architecture == TRANSFORMERS and not self.weights:
            weights = weights_digest(card.options.get("name", ""), card.options.get("revision"))
        return hashlib.sha256(recipe.encode() + weights).hexdigest()[:16]


Bundle = dict[Role, Model]


def bundle_folder(given: Path) -> Path:
    """`large` stands for the large detector's bundle, unless a folder has that name."""
    return LARGE if given == Path(LARGE.name) and not given.is_dir() else given


def read_bundle(folder: Path) -> Bundle:
    """The models that `folder` itself holds."""
    folder = bundle_folder(folder)
    path = folder / MANIFEST
    if not path.is_file():
        raise InputError(f"{folder} is not a model bundle: it has no {MANIFEST}.")
    try:
        manifest = Manifest.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise invalid(path, error) from None
    bundle = {role: Model(card, folder) for role, card in manifest.models.items()}
    for role, model in bundle.items():
        for file in model.files:
            if not file.is_file():
                raise InputError(f"{file} is missing, and {MANIFEST} names it as the {role}.")
    return bundle


def write_manifest(folder: Path, models: Bundle) -> None:
    cards = {role: model.card for role, model in models.items()}
    manifest = Manifest(format_version=FORMAT_VERSION, models=cards)
    with atomic_file(folder / MANIFEST) as draft:
        draft.write_text(manifest.model_dump_json(indent=2, exclude_none=True) + "\n")


def load_models(folder: Path | None = None) -> Bundle:
    """The shipped models, with those that `folder` holds in their place."""
    models, own = read_bundle(SHIPPED), read_bundle(folder) if folder else {}
    if (
        "embedding" in own
        and "fine" not in own
        and own["embedding"].hash != models["embedding"].hash
    ):
        # The shipped weight of the windshields suits only the shipped embedding's distances.
        del models["fine"]
        _log.warning("%s has no fine embedding to go with its own, so nothing is reranked.", folder)
    models |= own
    for role, model in models.items():
        if model.card.embedding and model.card.embedding != models["embedding"].hash:
            raise InputError(
                f"the {role} in {model.folder} was fitted to another embedding than the one in "
                f"{models['embedding'].folder}. Keep models that belong together in one bundle."
            )
    return models


def for_fusion(models: Bundle, described: bool = True) -> Bundle:
    """Those that count where there are no pictures: for reports, or for bare boxes."""
    roles = models.keys() - {"detector"} if described else {"association"}
    return {role: model for role, model in models.items() if role in roles}


def in_torch(models: Bundle) -> Bundle:
    """The same models, to run on a CPU as they do on a GPU, without OpenVINO."""
    return {
        role: Model(model.card.model_copy(update={"cpu": "torch"}), model.folder)
        for role, model in models.items()
    }
