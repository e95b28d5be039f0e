"""How alike descriptors are, by the bundle's Siamese matcher and by C2F."""

from typing import Protocol

import numpy as np

from reid_ros.core.arrays import Bools, Floats
from reid_ros.core.report import CameraReport
from reid_ros.matching import c2f
from reid_ros.matching.matcher import Matcher
from reid_ros.models.bundle import Bundle
from reid_ros.models.runtime import Device


class Likeness(Protocol):
    coarse_model: str
    fine_model: str | None
    """The hashes of the models whose descriptors it can compare."""

    def log_ratios(self, a: Floats, b: Floats) -> Floats:
        """For rows of mean descriptors, the log-likelihood ratio that they show one vehicle."""

    def reranking(self, coarse: Floats, fine: Floats, comparable: Bools) -> Floats:
        """What the windshields' distances add to that."""


class BundleLikeness:
    def __init__(self, models: Bundle, device: Device, rerank: bool) -> None:
        self._models, self._matcher = models, Matcher(models, device)
        self._thresholds = models["matcher"].card.thresholds
        self._fine = models.get("fine") if rerank else None
        self._widths: dict[str, int] = {}
        self.coarse_model = models["embedding"].hash
        self.fine_model = self._fine.hash if self._fine else None

    def log_ratios(self, a: Floats, b: Floats) -> Floats:
        return np.asarray(self._matcher.logits(a, b) - self._thresholds["prior_logit"], float)

    def reranking(self, coarse: Floats, fine: Floats, comparable: Bools) -> Floats:
        return c2f.logit_shifts(coarse, fine, comparable, self._models)

    def misfit(self, report: CameraReport) -> str | None:
        """Why descriptors that claim to be of our models are not, if they are not."""
        for descriptors in (report.coarse, report.fine):
            model, width = descriptors.model, descriptors.values.shape[1]
            if width and width != self._widths.get(model) and not self._learn(model, width):
                return "its descriptors are not as long as their model's"
        return None

    def _learn(self, model: str, width: int) -> bool:
        """Whether that can be the model's width. Not every model's card states it."""
        if self._fine and model == self._fine.hash:
            fits = width == self._fine.card.options.get("width", width)
        elif model == self.coarse_model:
            fits = self._matcher_takes(width)
        else:
            return True
        return fits and self._widths.setdefault(model, width) == width

    def _matcher_takes(self, width: int) -> bool:
        try:
            self._matcher.logits(*np.zeros((2, 1, width)))
        except (RuntimeError, ValueError, IndexError):
            return False
        return True
