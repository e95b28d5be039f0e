"""What the user asks of an import."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from reid_ros.errors import InputError
from reid_ros.models.preprocessing import Preprocessing

PixelScale = Literal["imagenet", "0-1", "0-255"]
SOFTMAX_EVEN_SCORE = 0.9
"""Of DETR's kind, whose softmax makes even its wrong boxes score high."""
_PICKLES = (".pt", ".pth", ".ckpt", ".pkl", ".bin", ".tar")
_OTHER_FORMATS = (".engine", ".tflite", ".torchscript", ".safetensors", ".xml", ".pb", ".weights")
_EXPORTS = {
    "detector": "for ultralytics, `yolo export model={} format=onnx`; for YOLOv5, export.py "
    "--include onnx; for RT-DETR and D-FINE, their export_onnx.py",
    "embedding": "for fast-reid, tools/deploy/onnx_export.py; for torchreid, "
    "`tools/export.py --weights {} --include onnx`",
}


@dataclass(frozen=True)
class Request:
    """What is None is found out from the model."""

    source: str
    """An ONNX file, a folder in transformers' format, or a name on the hub."""
    role: Literal["detector", "embedding"]
    data: Path | None = None
    picture: Path | None = None
    size: tuple[int, int] | None = None
    """Width and height."""
    pixels: PixelScale | None = None
    classes: str | None = None
    layout: str | None = None
    even_score: float | None = None

    def __post_init__(self) -> None:
        path, export = Path(self.source), _EXPORTS[self.role].format(self.source)
        suffix = "" if path.is_dir() else path.suffix.lower()
        if suffix in _PICKLES:
            raise InputError(
                f"{path} is a pickle, which can run code, so it is never loaded. "
                f"Export it to ONNX where you trained it: {export}."
            )
        if self.is_onnx and not path.is_file():
            raise InputError(f"{path}: no such file.")
        if not self.is_onnx and (path.is_file() or suffix in _OTHER_FORMATS):
            raise InputError(
                f"{path} is no .onnx file. For transformers' format, give the model's folder. "
                f"Otherwise export it: {export}."
            )
        if self.role == "embedding" and not self.is_onnx:
            raise InputError(f"an embedding must be an .onnx file: {export}.")
        for option in ("picture", "classes", "layout", "even_score"):
            if self.role == "embedding" and getattr(self, option):
                raise InputError(f"--{option.replace('_', '-')} goes with --role detector.")
        if self.layout and not self.is_onnx:
            raise InputError("--layout goes with an .onnx file.")
        if self.data and self.even_score:
            raise InputError("--data fits the even score. Give it or --even-score, not both.")
        if self.data and not self.data.exists():
            raise InputError(f"{self.data}: no such file or folder.")

    @property
    def is_onnx(self) -> bool:
        return self.source.lower().endswith(".onnx")

    @property
    def name(self) -> str:
        """Without the user's folders, since reports show it."""
        path = Path(self.source)
        return path.resolve().name if path.exists() else self.source


def preprocessing(width: int, height: int, pixels: PixelScale) -> Preprocessing:
    size = Preprocessing(width=width, height=height)
    if pixels == "imagenet":
        return size
    std = 1.0 if pixels == "0-1" else 1 / 255
    return size.model_copy(update={"mean": (0.0,) * 3, "std": (std,) * 3})
