"""Judges a recording's first seconds before they are fused.

It takes some reports to find a camera implausible, and the first would leave wrong positions.
"""

from collections import deque
from collections.abc import Iterable, Iterator

from reid_ros.core.report import CameraReport
from reid_ros.fusion.fusion import Fusion
from reid_ros.pipeline import fused
from reid_ros.plausibility.plausibility import Plausibility
from reid_ros.settings import FusionSettings

_SPAN_NS, _MOST_REPORTS = 5 * 10**9, 500


def previewed(
    reports: Iterable[tuple[int, CameraReport]],
    settings: FusionSettings,
    plausibility: Plausibility,
) -> Iterator[tuple[int, CameraReport]]:
    """The same reports. While the first pass, `plausibility` withholds those that will fail."""
    rest, first = iter(reports), list[tuple[int, CameraReport]]()
    for arrival_ns, report in rest:
        first.append((arrival_ns, report))
        if arrival_ns - first[0][0] >= _SPAN_NS or len(first) == _MOST_REPORTS:
            break
    trial = Fusion.of(settings)
    deque(fused(trial, first), maxlen=0)
    plausibility.foreseen = trial.calibration.plausibility.refuted()
    del trial
    yield from first
    plausibility.foreseen = set()
    yield from rest
