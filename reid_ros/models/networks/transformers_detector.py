"""A detector from the Hugging Face hub, or from a folder in its format."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForObjectDetection, logging

from reid_ros.errors import InputError
from reid_ros.labels import LABELS

_SYNONYMS = {"motorbike": "motorcycle"}


def _pretrained(name: str) -> Any:
    """From the cache if it is there, since asking the hub for news would wait for the network."""
    load = partial(
        AutoModelForObjectDetection.from_pretrained,
        name,
        use_safetensors=True,
        trust_remote_code=False,
    )
    try:
        return load(local_files_only=True)
    except OSError:
        return load()


class Network(nn.Module):
    """Pictures to (N, queries, 8): a box's centre and size from 0 to 1, and each label's score."""

    selection: Tensor

    def __init__(self, name: str) -> None:
        super().__init__()
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self.detector = _pretrained(name)
        except (OSError, ValueError) as error:
            raise InputError(
                f"the detector '{name}' can't be loaded. Its first use needs the network, "
                "so for an offline site run `reid fetch` beforehand. "
                f"({str(error).splitlines()[0]})"
            ) from None
        classes = self.detector.config.id2label
        selection = torch.zeros(len(classes), len(LABELS))
        for index, class_name in classes.items():
            if (label := _SYNONYMS.get(class_name.lower(), class_name.lower())) in LABELS:
                selection[int(index), LABELS.index(label)] = 1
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
