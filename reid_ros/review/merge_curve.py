"""Precision and recall against the merge probability, by fusing a run's reports again."""

from collections.abc import Iterable
from itertools import takewhile
from typing import Any

from reid_ros.core.report import CameraReport
from reid_ros.evaluation.box_figures import merge_figures, verdicts
from reid_ros.evaluation.box_matching import match_boxes
from reid_ros.evaluation.score import Labels
from reid_ros.evaluation.tables import BoxRows
from reid_ros.models.bundle import Bundle, for_fusion
from reid_ros.pipeline import Pipeline
from reid_ros.settings import Settings

PROBABILITIES = (0.5, 0.7, 0.9, 0.97, 0.99, 0.999)
MAX_SECONDS = 120
_LEAD_NS = 30 * 10**9


def merge_curve(
    reports: Iterable[tuple[int, CameraReport]], labels: Labels, settings: Settings, models: Bundle
) -> dict[str, Any]:
    """Sorting one run's merges by their probability would miss that each changes the next."""
    assert labels.boxes is not None
    start_ns = int(labels.boxes.stamps_ns.min())
    end_ns = min(int(labels.boxes.stamps_ns.max()), start_ns + MAX_SECONDS * 10**9)
    truth = labels.boxes[labels.boxes.stamps_ns <= end_ns]
    begun = (item for item in reports if item[1].stamp_ns >= start_ns - _LEAD_NS)
    kept = list(takewhile(lambda item: item[1].stamp_ns <= end_ns + _LEAD_NS, begun))
    models = for_fusion(models, described=any(report.coarse.model for _, report in kept))
    points = []
    for probability in sorted({*PROBABILITIES, settings.fusion.merge_probability}) if kept else ():
        fusion = settings.fusion.model_copy(update={"merge_probability": probability})
        pipeline = Pipeline(settings.model_copy(update={"fusion": fusion}), models)
        found = BoxRows.joined(truth[truth.ids < 0], *map(BoxRows.of, pipeline.fuse(kept)))
        found = found[(found.stamps_ns >= start_ns) & (found.stamps_ns <= end_ns)]
        matching = match_boxes(truth, found, labels.site)
        merged = {"merged_pairs": int(verdicts(matching)[0].sum())}
        points.append({"probability": probability, **merge_figures(matching), **merged})
    return {"points": points, "seconds": (end_ns - start_ns) / 1e9}
