"""From crops of vehicles to what matching compares."""

from collections.abc import Sequence

import numpy as np

from reid_ros.arrays import Bools, Floats, Floats32, Ints, Pixels
from reid_ros.boxes import from_corners
from reid_ros.labels import UNKNOWN_VIEWPOINT, VIEWPOINTS
from reid_ros.models.bundle import Bundle, Role
from reid_ros.models.preprocessing import cut_out
from reid_ros.models.runtime import Device, Runner, load_runner

_ROLES: tuple[Role, ...] = ("embedding", "viewpoint", "windshield", "fine")


class Describer:
    """Every method takes at least one crop."""

    def __init__(self, models: Bundle, device: Device) -> None:
        self._models = models
        self._runners: dict[Role, Runner] = {
            role: load_runner(models[role], device) for role in _ROLES if role in models
        }

    def coarse(self, crops: Sequence[Pixels]) -> Floats32:
        """(N, D) descriptors of whole vehicles."""
        return self._run("embedding", crops)

    def viewpoints(self, crops: Sequence[Pixels], coarse: Floats32) -> Ints:
        """(N,) indices into VIEWPOINTS."""
        if "viewpoint" not in self._runners:
            return np.full(len(crops), UNKNOWN_VIEWPOINT)
        if self._models["viewpoint"].card.preprocessing is None:
            return np.asarray(self._runners["viewpoint"](coarse).argmax(1))
        return np.asarray(self._run("viewpoint", crops).argmax(1))

    def windshield_boxes(self, crops: Sequence[Pixels]) -> tuple[Floats, Bools]:
        """(N, 4) boxes in each crop's own pixels, and (N,) whether a windshield was found."""
        found = self._run("windshield", crops).astype(float)
        sizes = np.array([crop.shape[1::-1] for crop in crops])
        boxes = from_corners(found[:, :4].clip(0, 1) * np.tile(sizes, 2))
        return boxes, found[:, 4] >= self._models["windshield"].card.thresholds["min_score"]

    def fine(self, crops: Sequence[Pixels], viewpoints: Ints) -> tuple[Ints, Floats32]:
        """(M,) the crops that show a usable windshield, and (M, D) its descriptors."""
        nothing = np.zeros(0, np.int64), np.zeros((0, 0), np.float32)
        if "fine" not in self._runners or "windshield" not in self._runners:
            return nothing
        min_width = self._models["fine"].card.thresholds["min_width_px"]
        facing = (viewpoints != UNKNOWN_VIEWPOINT) & (viewpoints != VIEWPOINTS.index("side"))
        rows = np.flatnonzero(facing & [crop.shape[1] >= min_width for crop in crops])
        if not len(rows):
            return nothing
        boxes, found = self.windshield_boxes([crops[row] for row in rows.tolist()])
        usable = found & (boxes[:, 2] >= min_width)
        windshields = [
            cut_out(crops[row], box[None])[0]
            for row, box in zip(rows[usable].tolist(), boxes[usable], strict=True)
        ]
        return (rows[usable], self._run("fine", windshields)) if windshields else nothing

    def _run(self, role: Role, pictures: Sequence[Pixels]) -> Floats32:
        preprocessing = self._models[role].card.preprocessing
        assert preprocessing is not None
        return self._runners[role](preprocessing.batch(pictures))
