"""Stand-ins for the association model, which lead the tracker to pairs worth learning from."""

from typing import Any

import numpy as np

from reid_ros.fusion.tracking import features
from reid_ros.fusion.tracking.model import AssociationModel

_RECKLESS_SHARE, _RECKLESS_LOG_ODDS = 0.05, 7.0


class Beginner(AssociationModel):
    """Drives the tracker before any fit: it trusts tracklets, and merges what is near."""

    def __init__(self) -> None:
        pass

    def alone(self, inputs: Any) -> tuple[Any, Any]:
        own, chi2 = inputs[:, features.OWN] > 0, np.expm1(inputs[:, features.OTHERS])
        near = np.where(inputs[:, features.OTHERS + 1] > 0, 4 - chi2 / 2, -3 + 6 * own)
        return (near + 2 * own - np.expm1(inputs[:, features.PREDICTED]) / 10).astype(
            np.float32
        ), None

    def among(self, summary: Any, context: Any) -> Any:
        return context[:, 0].copy()


class Reckless(AssociationModel):
    """Now and then merges what it shouldn't. A model that never errs never learns to undo that."""

    def __init__(self, model: AssociationModel) -> None:
        self._model, self._rng = model, np.random.default_rng(0)

    def alone(self, inputs: Any) -> tuple[Any, Any]:
        logits, summary = self._model.alone(inputs)
        return logits, (summary, inputs[:, features.OWN] == 0)

    def among(self, summary: Any, context: Any) -> Any:
        summary, foreign = summary
        urge = np.float32(_RECKLESS_LOG_ODDS * (self._rng.random() < _RECKLESS_SHARE))
        return self._model.among(summary, context) + urge * foreign
