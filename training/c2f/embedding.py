"""What the softmax, coarse and fine networks share: pictures, augmentation and evaluation."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveInt

from reid_ros.core.arrays import Floats32, Ints
from reid_ros.models.weights import with_preprocessing
from training import processes
from training.backbones import BackboneSettings, embedding_card, new_embedding
from training.bundles import add_model
from training.c2f.cmc_report import score_rows, write_cmc
from training.c2f.protocol import COARSE, DRAWS, Score, score_subset
from training.data.pairs import Pairs
from training.data.records import Dataset, Record, Subset, codes
from training.distance_matcher import add_distance_matcher
from training.features import describe
from training.job import Job
from training.loop import Batch
from training.tables import Rows


class EmbeddingSettings(BackboneSettings):
    backbone: str = "densenet121.tv_in1k"
    """A timm model."""
    normalize: bool = False
    """Scale descriptors to length 1. The paper doesn't say that it does."""
    mirror: bool = True
    """Flip half of the training pictures."""
    rotation_deg: float = Field(default=3.0, ge=0, le=180)
    """Turn training pictures by up to this much, either way."""
    weight_decay: NonNegativeFloat = 0.001
    """The L2 penalty."""
    max_batches: PositiveInt | None = None
    """Cuts each epoch short, for a trial."""
    draws: PositiveInt = DRAWS
    """Match rates are the mean over this many galleries."""


class Embedding:
    """A network in training."""

    def __init__(self, job: Job, settings: EmbeddingSettings) -> None:
        self._job = job
        self._settings = settings
        self.card = embedding_card(settings, settings.normalize)
        self.network = new_embedding(settings.backbone, settings.pretrained, settings.normalize)
        self.on_bytes = with_preprocessing(self.network, self.card)

    def loader(self, records: Sequence[Record]) -> Callable[[Ints, np.random.Generator], Batch]:
        """From indices to augmented pictures and their identities' numbers."""
        settings, identities = self._settings, codes(record.identity for record in records)
        size = settings.width, settings.height
        centre = (settings.width - 1) / 2, (settings.height - 1) / 2

        def load(rows: Ints, rng: np.random.Generator) -> Batch:
            batch = settings.preprocessing.batch([records[row].picture() for row in rows])
            for picture in batch:
                turn = cv2.getRotationMatrix2D(
                    centre, rng.uniform(-1, 1) * settings.rotation_deg, 1
                )
                turned = cv2.warpAffine(picture, turn, size, borderMode=cv2.BORDER_REPLICATE)
                picture[:] = turned[:, ::-1] if settings.mirror and rng.random() < 0.5 else turned
            return batch, identities[rows]

        return load

    def describe(self, records: Sequence[Record]) -> Floats32:
        return describe(self.network, self.card, records, self._job.device)

    def score(self, subset: Subset) -> Score:
        job, descriptors = self._job, self.describe(subset.records + subset.queries)
        draws = self._settings.draws
        return score_subset(subset, descriptors, draws=draws, seed=job.seed, device=job.device)[
            COARSE
        ]

    def finish(self, dataset: Dataset, row: str, records: list[Record], pairs: Pairs) -> Rows:
        """Tests the network, and writes it with a matcher that is fitted to pairs of `records`."""
        out = self._job.out
        scores = {name: {row: self.score(subset)} for name, subset in dataset.tests.items()}
        processes.once(lambda: write_cmc(out, scores))
        rows = score_rows(scores)
        model = add_model(out, "embedding", self.card, self.network, dataset.name, rows[row])
        used, renumbered = np.unique(pairs.rows, return_inverse=True)
        descriptors = self.describe([records[index] for index in used])
        add_distance_matcher(out, model, descriptors, Pairs(renumbered.reshape(-1, 2), pairs.same))
        return rows
