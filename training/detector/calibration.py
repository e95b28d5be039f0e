"""Makes the detector's scores the probability of a road user."""

from collections.abc import Sequence

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from reid_ros.core.arrays import Bools, Floats, Ints
from reid_ros.core.boxes import ious
from reid_ros.models.networks.pyramid_detector import Network
from reid_ros.models.preprocessing import Preprocessing
from reid_ros.models.weights import Normalize
from reid_ros.perception.suppression import detections_of
from training.detector.picture_sets import Example

_WEAKEST_PEAK = 0.1
_FOUND_IOU, _DOUBTFUL_IOU = 0.5, 0.3
_BINS = 10


def calibrate(
    network: Network, size: Preprocessing, examples: Sequence[Example]
) -> dict[str, float]:
    """On examples that it hasn't learnt from. Returns how it does on them."""
    network.cpu().eval().peaks.calibration = torch.tensor([1.0, 0.0])
    model = torch.nn.Sequential(Normalize(size), network)
    outcomes = [_outcomes(model, size, example) for example in examples]
    scores, right = (np.concatenate(column) for column in zip(*outcomes, strict=True))
    # A sure hit and a sure miss at the scale's ends keep the fit sane on any sample.
    logits = torch.tensor([*scores, 0.9, _WEAKEST_PEAK]).logit(1e-4).numpy()
    fit = LogisticRegression().fit(logits[:, None], [*right, True, False])
    gain, bias = max(fit.coef_[0, 0], 1), fit.intercept_[0]
    network.peaks.calibration = torch.tensor([gain, bias]).float()
    chances = torch.tensor(gain * logits[:-2] + bias).sigmoid().numpy()
    bins: Ints = (chances * _BINS).astype(int)
    kept = right[chances >= 0.5]
    return {
        "precision": kept.sum() / max(len(kept), 1),
        "recall": kept.sum() / max(sum(len(example.labels.sure) for example in examples), 1),
        "calibration error": np.abs(np.bincount(bins, chances - right)).sum() / max(len(bins), 1),
    }


def _outcomes(
    model: torch.nn.Module, size: Preprocessing, example: Example
) -> tuple[Floats, Bools]:
    """The score of each box that can be judged, and whether it is right."""
    with torch.no_grad():
        output = model(torch.as_tensor(size.batch([example.picture()])))[0].numpy()
    found, known = detections_of(output, *example.size, _WEAKEST_PEAK), example.labels
    fits, right = ious(found.boxes, known.sure), np.zeros(len(found), bool)
    for row in range(len(found)):
        if fits[row].max(initial=0) >= _FOUND_IOU:
            right[row], fits[:, fits[row].argmax()] = True, 0
    judged = right | (ious(found.boxes, known.boxes[known.weights == 0]) < _DOUBTFUL_IOU).all(1)
    return found.scores[judged], right[judged]
