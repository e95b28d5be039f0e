"""Numbers the cameras in a CSV file's rows, and puts their stamps on the site's clock."""

import numpy as np

from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.core.arrays import Ints
from reid_ros.recordings.csv_table import CsvTable

UNKNOWN_CAMERA = -1
_LAST_NS = 9.2e18  # A little less than 64 bits hold.


class CameraClocks:
    def __init__(self, file: CamerasFile) -> None:
        self.names = sorted(file.cameras)
        self.offsets_ns = [round(file.cameras[name].clock_offset_s * 1e9) for name in self.names]

    def read(self, table: CsvTable) -> tuple[Ints, Ints]:
        """Each row's index into `names`, or UNKNOWN_CAMERA, and its time at the site."""
        stamps_ns, numbers = table.integers("stamp_ns"), {n: i for i, n in enumerate(self.names)}
        cameras = np.array([numbers.get(name, UNKNOWN_CAMERA) for name in table.text("camera")])
        offsets_ns = np.array([*self.offsets_ns, 0], float)[cameras]
        beyond = np.abs(stamps_ns) + np.abs(offsets_ns) > _LAST_NS
        table.refuse("stamp_ns", beyond, "must be before the year 2261, with its clock_offset_s")
        return cameras, stamps_ns + offsets_ns.astype(np.int64)
