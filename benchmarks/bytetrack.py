"""Our tracker against ByteTrack, on the same boxes of the scenes that have one camera.

REID_DATA=DIR python -m benchmarks.bytetrack

It needs `pip install trackers`.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from supervision import Detections
from trackers import ByteTrackTracker

from benchmarks.accuracy import Case, perceived, print_row, scored
from reid_ros.core.boxes import corners, from_corners
from reid_ros.evaluation.box_figures import box_figures
from reid_ros.evaluation.score import read_labels
from reid_ros.evaluation.tables import BoxRows

# Its defaults, and lower ones that suit our detector's scores.
_THRESHOLDS = (0.7, 0.6), (0.5, 0.5), (0.4, 0.4), (0.3, 0.3)


def bytetrack_idf1(case: Case, starting: float, sure: float) -> float:
    stamps_ns = [report.stamp_ns for _, report in case.reports]
    tracker = ByteTrackTracker(
        frame_rate=1e9 / np.median(np.diff(stamps_ns)),
        track_activation_threshold=starting,
        high_conf_det_threshold=sure,
    )
    parts = []
    for _, report in case.reports:
        found = report.detections
        tracked = tracker.update(Detections(corners(found.boxes), confidence=found.scores))
        tracked = tracked[tracked.tracker_id >= 0]
        image = np.full(len(tracked), report.stamp_ns), np.full(len(tracked), report.camera)
        boxes = from_corners(tracked.xyxy)
        parts.append(BoxRows(*image, tracked.tracker_id, boxes, np.zeros(len(tracked), bool)))
    labels = read_labels(case.scene)
    assert labels.boxes
    return box_figures(labels.boxes, BoxRows.joined(*parts), labels.site)["idf1"]


def main() -> None:
    print_row("scene", "ours", "ByteTrack", "ByteTrack, at its best thresholds")
    for name in ("london_queue", "london_lorries"):
        case = perceived(Path(os.environ["REID_DATA"], "scenes", name), None)
        with TemporaryDirectory() as folder:
            ours = scored(case, "live", None, Path(folder))["idf1"]
        theirs = [bytetrack_idf1(case, *thresholds) for thresholds in _THRESHOLDS]
        print_row(name, *(f"{idf1:.3f}" for idf1 in (ours, theirs[0], max(theirs))))


if __name__ == "__main__":
    main()
