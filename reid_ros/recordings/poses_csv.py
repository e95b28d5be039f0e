"""Reads the poses of moving cameras' optical frames in the map."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from reid_ros.cameras.pose import Pose
from reid_ros.errors import unknown_name
from reid_ros.recordings.camera_clocks import UNKNOWN_CAMERA, CameraClocks
from reid_ros.recordings.csv_table import CsvTable, csv_parts
from reid_ros.recordings.external_sort import ExternalSort, Rows

_POSE = ("x", "y", "z", "qx", "qy", "qz", "qw")
_ROW = np.dtype([("time_ns", np.int64), ("camera", np.int16), ("pose", float, len(_POSE))])


class PosesCsv:
    def __init__(self, path: Path, clocks: CameraClocks, warn: Callable[[str], None]) -> None:
        self._clocks, self._first_skipped = clocks, ""
        with csv_parts(path, ("stamp_ns", "camera", *_POSE)) as parts:
            self._rows = ExternalSort(map(self._rows_of, parts))
        if self._first_skipped:
            warn(
                f"{path}: skipped the poses of cameras that the cameras file lacks, "
                f"the first on {self._first_skipped}"
            )

    def __iter__(self) -> Iterator[tuple[int, int, Pose]]:
        """Each with its time at the site and its camera's number, in the order of time."""
        for block in self._rows.blocks():
            rows = block.take(np.lexsort((*block["pose"].T, block["camera"], block["time_ns"])))
            values = rows["pose"].copy()
            rotations = Rotation.from_quat(values[:, 3:]).as_matrix()
            # Copies, since a view would keep its whole block in memory.
            poses = map(Pose, map(np.array, values[:, :3]), map(np.array, rotations))
            yield from zip(rows["time_ns"].tolist(), rows["camera"].tolist(), poses, strict=True)

    def _rows_of(self, table: CsvTable) -> Rows:
        rows = np.empty(len(table), _ROW)
        rows["pose"] = values = table.numbers(*_POSE)
        unit = np.isclose(np.linalg.norm(values[:, 3:], axis=1), 1, atol=0.01)
        table.refuse("qw", ~unit, "must complete a quaternion of length 1")
        rows["camera"], rows["time_ns"] = self._clocks.read(table)
        unknown = rows["camera"] == UNKNOWN_CAMERA
        if unknown.any() and not self._first_skipped:
            row = unknown.argmax()
            error = unknown_name("camera", table.columns["camera"][row], self._clocks.names)
            self._first_skipped = f"line {table.lines[row]}: {error}"
        known: Rows = rows[~unknown]
        return known
