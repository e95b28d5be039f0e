"""From crops of vehicles to what matching compares."""

from collections.abc import Sequence

import numpy as np

from reid_ros.core.arrays import Bools, Floats, Floats32, Ints
from reid_ros.core.boxes import from_corners
from reid_ros.labels import UNKNOWN_VIEWPOINT, VIEWPOINTS
from reid_ros.models.bundle import Bundle, Role
from reid_ros.models.preprocessing import Picture, cut_out
from reid_ros.models.runtime import ALL_CORES, Cores, Device, Runner, load_runner

_ROLES: tuple[Role, ...] = ("embedding", "viewpoint", "windshield", "fine")
_USUAL_CROPS = 8


def faces_camera(viewpoints: Ints) -> Bools:
    facing: Bools = (viewpoints != UNKNOWN_VIEWPOINT) & (viewpoints != VIEWPOINTS.index("side"))
    return facing


class Describer:
    """Methods that take crops take at least one."""

    def __init__(self, models: Bundle, device: Device, cores: Cores = ALL_CORES) -> None:
        self._models = models
        self._runners: dict[Role, Runner] = {
            role: load_runner(models[role], device, cores) for role in _ROLES if role in models
        }
        self.min_windshield_px = np.inf
        """The width from which a windshield is described."""
        if "fine" in models and "windshield" in models:
            self.min_windshield_px = models["fine"].card.thresholds["min_width_px"]

    def warm_up(self) -> None:
        """A network's first call with each number of crops takes as long as several frames."""
        for role, runner in self._runners.items():
            if self._models[role].card.preprocessing:
                for count in range(1, _USUAL_CROPS + 1):
                    runner.warm_up(count)

    def coarse(self, crops: Sequence[Picture]) -> Floats32:
        """(N, D) descriptors of whole vehicles."""
        return self._runners["embedding"].on_pictures(crops)

    def viewpoints(self, crops: Sequence[Picture], coarse: Floats32) -> Ints:
        """(N,) indices into VIEWPOINTS."""
        if "viewpoint" not in self._runners:
            return np.full(len(crops), UNKNOWN_VIEWPOINT)
        if self._models["viewpoint"].card.preprocessing is None:
            return np.asarray(self._runners["viewpoint"](coarse).argmax(1))
        return np.asarray(self._runners["viewpoint"].on_pictures(crops).argmax(1))

    def windshield_boxes(self, crops: Sequence[Picture]) -> tuple[Floats, Bools]:
        """(N, 4) boxes in each crop's own pixels, and (N,) whether a windshield was found."""
        found = self._runners["windshield"].on_pictures(crops).astype(float)
        sizes = np.array([crop.shape[1::-1] for crop in crops])
        boxes = from_corners(found[:, :4].clip(0, 1) * np.tile(sizes, 2))
        return boxes, found[:, 4] >= self._models["windshield"].card.thresholds["min_score"]

    def fine(self, crops: Sequence[Picture], viewpoints: Ints) -> tuple[Ints, Floats32]:
        """(M,) the crops that show a usable windshield, and (M, D) its descriptors."""
        rows, boxes = self.usable_windshields(crops, viewpoints, np.ones(len(crops)))
        cut = [cut_out(crops[row], box[None])[0] for row, box in zip(rows, boxes, strict=True)]
        return rows, self.of_windshields(cut)

    def usable_windshields(
        self, crops: Sequence[Picture], viewpoints: Ints, reductions: Floats
    ) -> tuple[Ints, Floats]:
        """(M,) crops and (M, 4) boxes, in the pixels that each had before it was reduced."""
        widths = reductions * [crop.shape[1] for crop in crops]
        rows = np.flatnonzero(faces_camera(viewpoints) & (widths >= self.min_windshield_px))
        if not len(rows):
            return rows, np.zeros((0, 4))
        boxes, found = self.windshield_boxes([crops[row] for row in rows.tolist()])
        boxes *= reductions[rows, None]
        usable = found & (boxes[:, 2] >= self.min_windshield_px)
        return rows[usable], boxes[usable]

    def of_windshields(self, windshields: Sequence[Picture]) -> Floats32:
        """(N, D) descriptors. There may be none to describe."""
        if not windshields:
            return np.zeros((0, 0), np.float32)
        return self._runners["fine"].on_pictures(windshields)
