"""Quantizes a network on real pictures, and keeps the result if it agrees."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from reid_ros.core.arrays import Floats32, Pixels
from reid_ros.core.boxes import ious
from reid_ros.core.report import EVEN_SCORE
from reid_ros.models.bundle import Model
from reid_ros.models.runtime import load_runner
from reid_ros.perception.suppression import detections_of

_CALIBRATION_PICTURES = 60
_CHECKED_PICTURES = 100
_MIN_AGREEMENT = 0.97
_SURE, _DOUBTFUL = EVEN_SCORE + 0.25, EVEN_SCORE - 0.25
_SAME_IOU = 0.6

Agreement = Callable[[Floats32, Floats32], float]


def quantize(
    model: Model, seen: Sequence[Pixels], unseen: Sequence[Pixels], agreement: Agreement
) -> tuple[Model, float]:
    """The model as the CPU should run it, and how far int8 agrees with floats on `unseen`."""
    from reid_ros.models.openvino_runner import converted
    from reid_ros.models.quantization import quantized
    from reid_ros.models.quantized_file import write_quantized

    size, name = model.card.preprocessing, f"{model.files[0].stem}_int8.safetensors"
    assert size is not None
    pictures = [size.batch([picture]) for picture in _spread(seen, _CALIBRATION_PICTURES)]
    floats = converted(model)
    write_quantized(model.folder / name, quantized(floats, pictures))
    quick = replace(model, card=model.card.model_copy(update={"quantized": name}))
    checked = _spread(unseen, _CHECKED_PICTURES)
    runners = [load_runner(each, "cpu") for each in (model, quick)]
    share = agreement(*(np.vstack([run.on_pictures([p]) for p in checked]) for run in runners))
    return quick if share >= _MIN_AGREEMENT else model, share


def same_boxes(floats: Floats32, int8: Floats32) -> float:
    """The share of either's sure boxes that the other has too."""
    shared: list[bool] = []
    for outputs in zip(floats, int8, strict=True):
        both = [detections_of(output, 1000, 1000, _DOUBTFUL) for output in outputs]
        for ours, theirs in (both, both[::-1]):
            fits = ious(ours.boxes[ours.scores >= _SURE], theirs.boxes)
            shared += (fits.max(axis=1, initial=0) > _SAME_IOU).tolist()
    return float(np.mean(shared)) if shared else 0.0


def same_descriptors(floats: Floats32, int8: Floats32) -> float:
    """1 less their mean squared distance, which is about 1 between two vehicles."""
    return float(1 - ((floats - int8) ** 2).sum(axis=1).mean())


def _spread(pictures: Sequence[Pixels], count: int) -> list[Pixels]:
    chosen = np.random.default_rng(0).permutation(len(pictures))[:count]
    return [pictures[index] for index in chosen.tolist()]
