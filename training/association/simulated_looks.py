"""Descriptors for scenes of boxes, whose scores are about as telling as a real matcher's."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from reid_ros.core.arrays import Bools, Floats, Ints
from reid_ros.core.report import NO_STAMP, CameraReport, Descriptors
from reid_ros.labels import MOTORCYCLE

_WIDTH = 8
_MIN_PX, _WINDSHIELD_PX = 20, 50
_NOISE = 0.35


class SimulatedLooks:
    """A look is the sum of a vehicle's own, its camera's, that of the two together, and noise."""

    coarse_model = "coarse"
    fine_model: str | None = "fine"

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._twins = rng, rng.choice((0, 0.1, 0.3))
        self._by_view, self._by_camera = rng.uniform((0.25, 0.1), (1.0, 0.5))
        # A real matcher is calibrated on other sites, and so is a little off on this one.
        self._slope, self._offset = rng.uniform(0.8, 1.5), rng.normal(0, 0.7)
        self._glass_noise = rng.uniform(0.3, 1.2)
        self._interval_ns = rng.choice((0.2, 0.5, 1.2)) * 1e9
        self._parts = defaultdict[object, Floats](lambda: rng.normal(0, _WIDTH**-0.5, _WIDTH))
        self._latest: dict[tuple[str, int], tuple[int, Floats, Floats | None, int]] = {}

    def log_ratios(self, a: Floats, b: Floats) -> Floats:
        """The difference of two looks is normal, and wider if they are of two vehicles."""
        same = 2 * (self._by_view**2 + self._by_camera**2 + _NOISE**2 / 2)
        other, squares = same + 2, np.square(a - b).sum(axis=1)
        exact = _WIDTH / 2 * (np.log(other / same) - squares * (1 / same - 1 / other))
        return np.asarray(self._slope * exact + self._offset)

    def reranking(self, coarse: Floats, fine: Floats, comparable: Bools) -> Floats:
        return np.where(comparable, 1.8 * (0.7 * coarse - fine), 0)

    def described(self, report: CameraReport, identities: Ints) -> CameraReport:
        count, found = len(identities), report.detections
        vectors, stamps = np.zeros((2, count, _WIDTH), np.float32), np.full((2, count), NO_STAMP)
        viewpoints, sides = report.viewpoints.copy(), found.boxes[:, 2:].max(axis=1)
        for row in np.flatnonzero((sides >= _MIN_PX) & (found.labels <= MOTORCYCLE)).tolist():
            key = report.camera, int(report.track_ids[row])
            if (
                key not in self._latest
                or report.stamp_ns - self._latest[key][0] >= self._interval_ns
            ):
                self._latest[key] = (
                    report.stamp_ns,
                    *self._look(report.camera, int(identities[row]), sides[row]),
                )
            stamps[0, row], vectors[0, row], glass, viewpoint = self._latest[key]
            if glass is not None:
                stamps[1, row], vectors[1, row], viewpoints[row] = stamps[0, row], glass, viewpoint
        coarse, fine = map(Descriptors.of, ("coarse", "fine"), vectors, stamps)
        return replace(report, coarse=coarse, fine=fine, viewpoints=viewpoints)

    def _look(
        self, camera: str, identity: int, side_px: float
    ) -> tuple[Floats, Floats | None, int]:
        parts, noise = self._parts, self._rng.normal(0, _WIDTH**-0.5, (2, _WIDTH))
        # Twins share a body, and differ behind the glass.
        body = (
            parts["twin", identity % 3] if identity * 0.618 % 1 < self._twins else parts[identity]
        )
        view = parts[identity, camera]
        coarse = body + self._by_view * view + self._by_camera * parts[camera] + _NOISE * noise[0]
        if side_px < _WINDSHIELD_PX or view[0] < 0:
            return coarse, None, 0
        glass = parts["glass", identity] + self._glass_noise * (view[::-1] + noise[1] / 2)
        return coarse, glass / np.linalg.norm(glass), int(view[1] > 0)
