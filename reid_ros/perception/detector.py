"""Finds road users in pictures."""

from collections import defaultdict
from collections.abc import Sequence

from reid_ros.core.arrays import Floats32, Pixels
from reid_ros.core.report import EVEN_SCORE, Detections
from reid_ros.models.bundle import Model
from reid_ros.models.runtime import ALL_CORES, Cores, Device, load_runner
from reid_ros.perception.suppression import detections_of
from reid_ros.perception.views import View


class Detector:
    def __init__(self, model: Model, device: Device, cores: Cores = ALL_CORES) -> None:
        assert model.card.preprocessing is not None
        self.size = model.card.preprocessing
        self.even_score = model.card.thresholds.get("even_score", EVEN_SCORE)
        self._runner = load_runner(model, device, cores)

    def warm_up(self) -> None:
        self._runner.warm_up(1)

    def in_picture(self, picture: Pixels, min_score: float) -> Detections:
        """For a picture that is no camera's."""
        [output], (height, width) = self._runner.on_pictures([picture]), picture.shape[:2]
        return detections_of(output, width, height, min_score, self.even_score)

    def detect(self, views: Sequence[View], min_score: float) -> list[Detections]:
        """Boxes in each view's own size."""
        alike = defaultdict(list)
        for row, view in enumerate(views):
            alike[self.size.fitted(view.picture.shape)].append(row)
        outputs: dict[int, Floats32] = {}
        for rows in alike.values():
            batch = self._runner.on_pictures([views[row].picture for row in rows])
            outputs.update(zip(rows, batch, strict=True))
        return [
            detections_of(outputs[row], *view.size, min_score, self.even_score)
            for row, view in enumerate(views)
        ]
