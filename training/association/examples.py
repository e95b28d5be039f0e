"""Runs the tracker on a scene, and labels the candidate pairs that it meets on its way."""

from collections import deque
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from reid_ros.core.arrays import Bools, Floats32, Ints
from reid_ros.core.table import Table
from reid_ros.fusion.fusion import Fusion
from reid_ros.fusion.tracking import features, rivals
from reid_ros.fusion.tracking.model import AssociationModel
from reid_ros.fusion.tracking.outcome import Outcome
from reid_ros.pipeline import fused
from reid_ros.progress import quiet
from reid_ros.settings import FusionSettings
from training.association.scenes import UNKNOWN, Scene

# Nearly all pairs are plain. This share of those is kept, and counts for the rest.
_PLAIN_SHARE, _SHARE_PER_ERROR = 0.012, 2.5
# A track is of another road user once it has followed that for so long, and for so many boxes.
_LOYALTY_S, _LOYALTY = 1.5, 3
_USUAL_BOXES = 2000


@dataclass(frozen=True)
class Examples(Table):
    inputs: NDArray[np.float16]
    context: NDArray[np.float16]
    same: Bools
    weights: Floats32

    @staticmethod
    def none() -> "Examples":
        inputs, context = (np.zeros((0, each.WIDTH), np.float16) for each in (features, rivals))
        return Examples(inputs, context, np.zeros(0, bool), np.zeros(0, np.float32))


class Referee:
    """Knows whom each track follows."""

    def __init__(self, scene: Scene, rng: np.random.Generator) -> None:
        self._scene, self._rng = scene, rng
        cameras = {report.camera for _, report in scene.reports}
        seconds = (scene.reports[-1][0] - scene.reports[0][0]) / 1e9 if scene.reports else 0
        self._most = max(
            round(_LOYALTY_S * len(scene.reports) / max(len(cameras) * seconds, 1)), _LOYALTY
        )
        self._whom: dict[int, int] = {}
        self._loyalty: dict[int, int] = {}
        self._examples = [Examples.none()]
        self.published: list[tuple[int, int]] = []
        """Each box's identity and id."""
        self.merges: list[tuple[float, bool]] = []
        """For each box that another camera's shares a track with: how likely, and whether right."""

    def examples(self) -> Examples:
        """A crowded scene counts for more than an empty one, but not for as much more."""
        every = Examples.joined(*self._examples)
        every.weights[:] *= np.sqrt(_USUAL_BOXES / max(len(self.published), _USUAL_BOXES / 4))
        return every

    def hear(self, outcome: Outcome) -> None:
        sources, scoring = outcome.seen.sources, outcome.scoring
        if not len(scoring.boxes):
            return
        known = [self._scene.identities[s.report.camera, s.report.stamp_ns] for s in sources]
        carriers = [
            each[-1:] for each, source in zip(known, sources, strict=True) if source.carrier
        ]
        identities: Ints = np.concatenate([*(each[:-1] for each in known), *carriers])
        first = np.diff(scoring.boxes, prepend=-1) > 0
        newborn = np.zeros(len(first), bool)
        for pair, serial in zip(
            np.flatnonzero(first).tolist(), scoring.serials[first].tolist(), strict=True
        ):
            if serial not in self._whom:
                self._whom[serial], newborn[pair] = int(identities[scoring.boxes[pair]]), True
        ours = identities[scoring.boxes]
        theirs = np.array([self._whom[serial] for serial in scoring.serials.tolist()])
        same = ours == theirs
        errors = np.maximum(
            *(np.abs(same - expit(x)) for x in (scoring.logits, scoring.context[:, 0]))
        )
        shares = np.minimum(_PLAIN_SHARE + _SHARE_PER_ERROR * errors, 1)
        kept = (
            (self._rng.random(len(same)) < shares)
            & ~newborn
            & (ours != UNKNOWN)
            & (theirs != UNKNOWN)
        )
        inputs, context = (
            each[kept].astype(np.float16) for each in (scoring.inputs, scoring.context)
        )
        self._examples.append(
            Examples(inputs, context, same[kept], (1 / shares[kept]).astype(np.float32))
        )
        self._follow(outcome, identities)

    def _follow(self, outcome: Outcome, identities: Ints) -> None:
        verdicts = outcome.verdicts[["serial", "id", "watchers", "log_odds"]].tolist()
        for (serial, id_, watchers, log_odds), identity in zip(
            verdicts, identities.tolist(), strict=True
        ):
            whom, loyalty = self._whom.setdefault(serial, identity), self._loyalty.get(serial, 0)
            if identity == UNKNOWN:
                continue
            self.published.append((identity, id_))
            if id_ and watchers > 1:
                self.merges.append((expit(log_odds), identity == whom))
            if identity == whom:
                self._loyalty[serial] = min(loyalty + 1, self._most * watchers)
            elif loyalty and whom != UNKNOWN:
                self._loyalty[serial] = loyalty - 1
            else:
                self._whom[serial] = identity


def refereed(
    scene: Scene, model: AssociationModel, settings: FusionSettings, rng: np.random.Generator
) -> Referee:
    fusion, referee = Fusion(settings, model, scene.likeness), Referee(scene, rng)
    fusion.on_outcome = referee.hear
    with quiet():
        deque(fused(fusion, scene.reports), maxlen=0)
    return referee
