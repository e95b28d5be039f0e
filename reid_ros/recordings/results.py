"""Writes a run's fixed files."""

import csv
import json
import math
from collections import Counter
from pathlib import Path
from typing import Any

from reid_ros.atomic_file import atomic_file
from reid_ros.errors import InputError
from reid_ros.fusion.moment import Moment
from reid_ros.labels import LABELS

DETECTIONS, VEHICLES, SUMMARY = "detections.csv", "vehicles.csv", "summary.json"
_HEADERS = {
    DETECTIONS: "stamp_ns,camera,vehicle_id,x,y,w,h,score,label,match_probability",
    VEHICLES: "stamp_ns,vehicle_id,x,y,vx,vy,label,heading,length,width,height,existence",
}


def require_free(folder: Path, overwrite: bool = False) -> None:
    """Refuses, before any work is done, a folder that results can't go into."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Results need a folder.")
    if not overwrite and any((folder / name).exists() for name in (*_HEADERS, SUMMARY)):
        raise InputError(f"{folder} already holds results. Choose another, or remove them.")


class ResultWriter:
    """Until `close` is told that the run is complete, the summary marks the files as partial."""

    def __init__(self, folder: Path) -> None:
        self.counts: Counter[str] = Counter(moments=0, detections=0, vehicles=0)
        self._folder = folder
        self._newest_id = 0
        try:
            self._write_summary({"complete": False})
            self._files = [(folder / n).open("w", newline="", encoding="utf-8") for n in _HEADERS]
        except OSError as error:
            raise InputError(f"{folder} can't be written to: {error.strerror}.") from None
        self._detections, self._vehicles = (csv.writer(f, lineterminator="\n") for f in self._files)
        for file, header in zip(self._files, _HEADERS.values(), strict=True):
            file.write(header + "\n")

    def write(self, moment: Moment) -> None:
        seen, vehicles = moment.observations, moment.vehicles
        # A spreadsheet would run such a name as a formula.
        names = ["'" * name.startswith(tuple("=+-@\t\r")) + name for name in moment.cameras]
        self._detections.writerows(
            zip(
                seen.stamps_ns.tolist(),
                [names[index] for index in seen.cameras.tolist()],
                seen.vehicle_ids.tolist(),
                *seen.boxes.round(2).T.tolist(),
                seen.scores.round(4).tolist(),
                [LABELS[label] for label in seen.labels.tolist()],
                seen.match_probabilities.round(4).tolist(),
                strict=True,
            )
        )
        for vehicle_id, state, label, heading, size, existence in zip(
            vehicles.ids.tolist(),
            vehicles.states.round(3).tolist(),
            vehicles.labels.tolist(),
            vehicles.headings.round(3).tolist(),
            vehicles.sizes.round(2).tolist(),
            vehicles.existence.round(4).tolist(),
            strict=True,
        ):
            if math.isnan(state[0]):
                state, heading, size = [""] * 4, "", [""] * 3
            self._vehicles.writerow(
                [moment.stamp_ns, vehicle_id, *state, LABELS[label], heading, *size, existence]
            )
        for file in self._files:
            file.flush()
        new = int((vehicles.ids > self._newest_id).sum())
        self._newest_id = int(vehicles.ids.max(initial=self._newest_id))
        self.counts.update(moments=1, detections=len(seen), vehicles=new)

    def close(self, complete: bool, details: dict[str, Any]) -> dict[str, Any]:
        """Returns the summary that it wrote."""
        for file in self._files:
            file.close()
        summary = {"complete": complete, **details, "counts": {**self.counts, **details["counts"]}}
        self._write_summary(summary)
        return summary

    def _write_summary(self, summary: dict[str, Any]) -> None:
        with atomic_file(self._folder / SUMMARY) as draft:
            draft.write_text(json.dumps({"format_version": 1, **summary}, indent=2) + "\n")
