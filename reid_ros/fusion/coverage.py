"""Where on the ground each fixed camera finds vehicles, learnt from those that drive by."""

import numpy as np

from reid_ros.arrays import Bools, Floats, Ints
from reid_ros.cameras.geometry import CameraGeometry

_CELL_M = 4.0
_CELLS = 64
# Where nothing has driven, a wall may stand in the way: the camera is taken to be blind there.
_BLIND_S = 0.15
_REMEMBERED_S = 30.0


class Coverage:
    def __init__(self) -> None:
        self.origins = np.zeros((0, 3))
        """Of each camera. NaN for one that moves or isn't calibrated."""
        self._seconds = np.zeros((0, _CELLS**2 + 1, 2))

    def place(self, camera: int, geometry: CameraGeometry) -> None:
        origin = np.full(3, np.nan) if geometry.carrier else geometry.origin
        if missing := max(camera + 1 - len(self.origins), 0):
            self.origins = np.vstack([self.origins, np.full((missing, 3), np.nan)])
            self._seconds = np.concatenate([self._seconds, np.zeros((missing, _CELLS**2 + 1, 2))])
        if np.abs(self.origins[camera] - origin).max() > 1:
            self._seconds[camera] = 0
        self.origins[camera] = origin

    def cells(self, positions: Floats) -> Ints:
        """(N, cameras) the cell of each position in each camera's grid. The last is "outside"."""
        steps = (positions[:, None] - self.origins[:, :2]) / _CELL_M + _CELLS / 2
        inside = ((steps >= 0) & (steps < _CELLS)).all(axis=2, keepdims=True)
        rows, columns = np.where(inside, steps, (_CELLS, 0)).astype(int).transpose(2, 0, 1)
        cells: Ints = rows * _CELLS + columns
        return cells

    def learn(self, cells: Ints, tried: Bools, found: Bools, dt: float) -> None:
        """All three are (N, cameras)."""
        rows, cameras = np.nonzero(tried & (cells < _CELLS**2))
        at = cameras, cells[rows, cameras]
        added = dt * np.column_stack([found[rows, cameras], np.ones(len(rows))])
        self._seconds[at] = self._seconds[at] * (1 - dt / _REMEMBERED_S) + added

    def rates(self, cells: Ints) -> Floats:
        """(N, cameras) how often a vehicle in that cell is found."""
        seconds = self._seconds[np.arange(len(self.origins)), cells]
        return seconds[..., 0] / (seconds[..., 1] + _BLIND_S)
