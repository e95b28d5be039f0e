"""Writes a run's fixed files."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from reid_ros.cameras.cameras_file import Origin
from reid_ros.cameras.navigation import degrees_of
from reid_ros.core.report import CameraReport
from reid_ros.errors import InputError
from reid_ros.fusion.moment import Moment
from reid_ros.labels import LABELS
from reid_ros.recordings.camera_log import CameraLog
from reid_ros.recordings.result_folder import DETECTIONS, VEHICLES
from reid_ros.recordings.row_file import RowFile
from reid_ros.recordings.summary import write_summary

EVIDENCE = ("position_evidence", "siamese_evidence", "reranking_evidence")
_DETECTIONS_HEADER = (
    f"stamp_ns,camera,vehicle_id,x,y,w,h,score,label,match_probability,{','.join(EVIDENCE)},"
    "list_stamp_ns"
)
# A spreadsheet would run a name that starts like this.
_FORMULA = tuple("=+-@\t\r")
_VEHICLES_HEADER = (
    "stamp_ns,vehicle_id,x,y,vx,vy,label,heading,length,width,height,existence,"
    "absorbed_ids,latitude,longitude"
)


def as_cell(name: str) -> str:
    return "'" * name.startswith(_FORMULA) + name


def from_cell(cell: str) -> str:
    """The camera's name in a cell of detections.csv."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA) else cell


class ResultWriter:
    """Until `close` is told that the run is complete, the summary marks the files as partial.

    `extras` are the other files that belong to the run.
    """

    def __init__(
        self, folder: Path, extras: Collection[str] = (), origin: Origin | None = None
    ) -> None:
        self.counts: Counter[str] = Counter(moments=0, detections=0, duplicates=0, vehicles=0)
        self._folder, self._extras, self._origin = folder, list(extras), origin
        self.logs = defaultdict[str, CameraLog](CameraLog)
        self._newest_id = 0
        try:
            self._write_summary({"complete": False})
            self._detections = RowFile(folder / DETECTIONS)
            self._vehicles = RowFile(folder / VEHICLES)
        except OSError as error:
            raise InputError(f"{folder} can't be written to: {error.strerror}.") from None
        self._detections.write([_DETECTIONS_HEADER.split(",")])
        self._vehicles.write([_VEHICLES_HEADER.split(",")])

    def add_report(self, report: CameraReport, arrival_ns: int) -> None:
        """For the summary's figures on its camera."""
        self.logs[report.camera].add(report, arrival_ns)

    def write(self, moment: Moment) -> None:
        seen, vehicles = moment.observations, moment.vehicles
        names = [as_cell(name) for name in moment.cameras]
        self._detections.write(
            zip(
                seen.stamps_ns.tolist(),
                [names[index] for index in seen.cameras.tolist()],
                seen.vehicle_ids.tolist(),
                *seen.boxes.round(2).T.tolist(),
                seen.scores.round(4).tolist(),
                [LABELS[label] for label in seen.labels.tolist()],
                seen.match_probabilities.round(4).tolist(),
                *seen.evidence.round(2).T.tolist(),
                [moment.stamp_ns] * len(seen),
                strict=True,
            )
        )
        rows, degrees = [], [["", ""]] * len(vehicles)
        if self._origin and len(vehicles):
            degrees = degrees_of(np.nan_to_num(vehicles.states[:, :2]), self._origin).tolist()
        for vehicle_id, state, label, heading, size, existence, place in zip(
            vehicles.ids.tolist(),
            vehicles.states.round(3).tolist(),
            vehicles.labels.tolist(),
            vehicles.headings.round(3).tolist(),
            vehicles.sizes.round(2).tolist(),
            vehicles.existence.round(4).tolist(),
            degrees,
            strict=True,
        ):
            if math.isnan(state[0]):
                state, heading, size, place = [""] * 4, "", [""] * 3, ["", ""]
            absorbed = " ".join(map(str, moment.absorbed.get(vehicle_id, ())))
            rows.append(
                [
                    moment.stamp_ns,
                    vehicle_id,
                    *state,
                    LABELS[label],
                    heading,
                    *size,
                    existence,
                    absorbed,
                    *place,
                ]
            )
        self._vehicles.write(rows)
        new = int((vehicles.ids > self._newest_id).sum())
        self._newest_id = int(vehicles.ids.max(initial=self._newest_id))
        duplicates = len(seen) - len(set(seen.vehicle_ids.tolist()))
        self.counts.update(moments=1, detections=len(seen), duplicates=duplicates, vehicles=new)

    def close(self, complete: bool, details: dict[str, Any]) -> dict[str, Any]:
        """Returns the summary that it wrote. `counts` and `cameras` in `details` join its own."""
        self._detections.close()
        self._vehicles.close()
        cameras = {name: log.summary() for name, log in self.logs.items()}
        for name, more in details.get("cameras", {}).items():
            cameras[name] = cameras.get(name, {}) | more
        summary = {
            "complete": complete,
            **details,
            "counts": {**self.counts, **details["counts"]},
            "cameras": dict(sorted(cameras.items())),
        }
        self._write_summary(summary)
        return summary

    def _write_summary(self, summary: dict[str, Any]) -> None:
        write_summary(self._folder, {**summary, "extra_files": self._extras})
