"""A detector from the Hugging Face hub, or from a folder in its format."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from safetensors import SafetensorError
from torch import Tensor, nn
from transformers import AutoModelForObjectDetection, logging

from reid_ros.errors import InputError
from reid_ros.labels import LABELS, label_of
from reid_ros.models.hub import pretrained_folder


def _thaw_batch_norms(module: nn.Module) -> None:
    """Puts torch's own in place of the frozen ones, which turn half precision back into floats."""
    for name, child in module.named_children():
        if type(child).__name__.endswith("FrozenBatchNorm2d"):
            state = child.state_dict()
            norm = nn.BatchNorm2d(len(state["weight"])).eval()
            norm.load_state_dict(state, strict=False)
            setattr(module, name, norm)
        else:
            _thaw_batch_norms(child)


def _loaded(name: str, folder: Path) -> Any:
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        detector, notes = AutoModelForObjectDetection.from_pretrained(
            folder,
            use_safetensors=True,
            trust_remote_code=False,
            output_loading_info=True,
            dtype=torch.float32,
        )
    except (OSError, ValueError, RuntimeError, ImportError, SafetensorError) as error:
        cause = str(error).strip().splitlines()[0]
        raise InputError(f"the detector '{name}' can't be loaded. ({cause})") from None
    # transformers would fill these with random numbers.
    if missing := sorted(notes["missing_keys"]):
        raise InputError(
            f"the detector '{name}' lacks {len(missing)} of its weights, such as {missing[0]}. "
            "Save the whole model with save_pretrained()."
        )
    return detector


class Network(nn.Module):
    """Pictures to (N, queries, 10): a box's centre and size from 0 to 1, and each label's score.

    An imported one has its `config` in its card, and its `weights` in its bundle.
    """

    selection: Tensor

    def __init__(
        self,
        name: str,
        revision: str | None = None,
        config: dict[str, Any] | None = None,
        weights: Path | None = None,
    ) -> None:
        super().__init__()
        if isinstance(weights, Path):
            with TemporaryDirectory() as folder:
                Path(folder, "config.json").write_text(json.dumps(config))
                Path(folder, "model.safetensors").symlink_to(weights.resolve())
                self.detector = _loaded(name, Path(folder))
        else:
            self.detector = _loaded(name, pretrained_folder(name, revision))
        # Some of DETR's successors read tensors on the host, which a CUDA graph can't replay.
        self.reads_values = self.detector.config.model_type != "detr"
        _thaw_batch_norms(self.detector)
        classes = self.detector.config.id2label
        selection = torch.zeros(len(classes), len(LABELS))
        for index, class_name in classes.items():
            if (label := label_of(class_name)) is not None:
                selection[int(index), label] = 1
        if not selection.any():
            raise InputError(f"the detector '{name}' knows none of: {', '.join(LABELS)}.")
        self.register_buffer("selection", selection, persistent=False)

    def forward(self, pictures: Tensor) -> Tensor:
        output = self.detector(pixel_values=pictures)
        logits = output.logits.float()
        # DETR has one more class, "nothing". Its successors score each class on its own.
        exclusive = logits.shape[-1] > len(self.selection)
        scores = logits.softmax(-1)[..., :-1] if exclusive else logits.sigmoid()
        return torch.cat([output.pred_boxes.float(), (scores @ self.selection).float()], dim=-1)
