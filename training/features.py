"""Runs networks over whole data sets."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import nn

from reid_ros.core.arrays import Floats32, Pixels
from reid_ros.matching.describer import Describer
from reid_ros.models.bundle import Bundle, ModelCard, in_torch
from reid_ros.models.runtime import Device
from reid_ros.models.weights import with_preprocessing
from reid_ros.prefetch import prefetched
from training.data.records import Record
from training.progress import with_bar


def picture_batches(records: Sequence[Record], size: int = 16) -> Iterable[list[Pixels]]:
    parts = [records[start : start + size] for start in range(0, len(records), size)]
    batches = prefetched(lambda part: [record.picture() for record in part], parts)
    return with_bar(batches, "describing", len(parts))


def describe(
    network: nn.Module,
    card: ModelCard,
    records: Sequence[Record],
    device: Device,
    mirrored: bool = False,
) -> Floats32:
    """(N, D) the output of a network that is in memory. Moves it to the device."""
    assert card.preprocessing is not None
    model = with_preprocessing(network.eval(), card).to(device)
    outputs = []
    with torch.no_grad(), torch.autocast(device, torch.float16, device == "cuda"):
        for pictures in picture_batches(records, 64):
            batch = torch.as_tensor(card.preprocessing.batch(pictures), device=device)
            outputs.append(model(batch.flip(2) if mirrored else batch).float().cpu().numpy())
    return np.vstack(outputs)


def torch_describer(models: Bundle, device: Device) -> Describer:
    """A describer that needs no OpenVINO, which a machine for training may lack."""
    return Describer(in_torch(models), device)
