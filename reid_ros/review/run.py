"""A finished run, read back from its files."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from reid_ros.cameras.geometry import CameraGeometry
from reid_ros.core.arrays import Ints
from reid_ros.recordings.result_folder import DETECTIONS, FINAL, FINAL_FILES, VEHICLES
from reid_ros.recordings.results import from_cell
from reid_ros.recordings.summary import read_summary

BOX = ["x", "y", "w", "h"]


class Run:
    """Both tables gain `t`, their list's milliseconds since the run began.

    In `boxes`, a camera is an index into `cameras`.
    """

    def __init__(self, folder: Path) -> None:
        self.summary = read_summary(folder)
        ours = FINAL_FILES[0] in self.summary.get("extra_files", ())
        self.folder = folder / FINAL if ours and (folder / FINAL).is_dir() else folder
        """Of the tables, which are those with hindsight if the run has them."""
        self.summary["counts"] |= read_summary(self.folder)["counts"]
        self.boxes, self.listed = _table(self.folder / DETECTIONS), _table(self.folder / VEHICLES)
        cells = self.boxes["camera"].cat
        names = [from_cell(cell) for cell in cells.categories]
        self.cameras = sorted({*names, *self.summary["cameras"]})
        self.images = sum(log.get("images", 0) for log in self.summary["cameras"].values())
        numbers = np.array([self.cameras.index(name) for name in names], np.int64)
        self.boxes["camera"] = numbers[cells.codes]

        lags = (self.boxes["list_stamp_ns"] - self.boxes["stamp_ns"]).groupby(self.boxes["camera"])
        self._lags_ns = lags.median().astype(np.int64).to_dict()
        ends = self.boxes["list_stamp_ns"].agg(["min", "max"]).tolist() if self._lags_ns else []
        for number, name in enumerate(self.cameras):
            log = self.summary["cameras"].get(name, {})
            # Without a listed box, nothing says how its clock lies to the others'.
            if "images" in log and (number in self._lags_ns or not self._lags_ns):
                stamps = log["first_stamp_ns"], log["last_stamp_ns"]
                ends += [stamp + self._lags_ns.get(number, 0) for stamp in stamps]
        self.start_ns = min(ends, default=0)
        self.duration_ms = max((max(ends, default=0) - self.start_ns) // 10**6, 1)
        self.boxes["t"] = (self.boxes["list_stamp_ns"] - self.start_ns) // 10**6
        self.listed["t"] = (self.listed["stamp_ns"] - self.start_ns) // 10**6
        # A node goes on predicting after its cameras have stopped.
        self.listed = self.listed[self.listed["t"].between(0, self.duration_ms)]
        self._images = self.boxes.groupby(["camera", "stamp_ns"]).indices

    def as_used(self, camera: str, geometry: CameraGeometry) -> CameraGeometry:
        """With the road's height as it was found, and uncalibrated if it couldn't be right."""
        troubles = self.summary.get("troubles", ())
        if any((each["camera"], each["level"]) == (camera, "error") for each in troubles):
            return geometry.uncalibrated()
        found = self.summary["cameras"].get(camera, {})
        return replace(geometry, ground_height_m=found.get("road_z_m", geometry.ground_height_m))

    def rows_of(self, camera: int, stamp_ns: int) -> Ints:
        """The rows of one image's boxes."""
        return np.asarray(self._images.get((camera, stamp_ns), ()), np.int64)

    def time_ms(self, camera: int, stamp_ns: int) -> int:
        """About when the list took in an image."""
        return int(stamp_ns + self._lags_ns.get(camera, 0) - self.start_ns) // 10**6


def _table(path: Path) -> pd.DataFrame:
    """These are our own files, so pandas, which is ten times as fast, can read them."""
    with path.open(encoding="utf-8") as file:
        names = file.readline().strip().split(",")
    kinds = {name: "int64" if name.endswith(("_ns", "_id")) else "float64" for name in names}
    kinds |= {name: "category" for name in ("camera", "label", "absorbed_ids") if name in names}
    return pd.read_csv(path, dtype=kinds, keep_default_na=False, na_values=[""])
