"""Each vehicle's story: its path, who saw it, and why their boxes were merged."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from reid_ros.colours import vehicle_hex
from reid_ros.core.arrays import Ints
from reid_ros.drawing.captions import short_id
from reid_ros.recordings.results import EVIDENCE
from reid_ros.review.run import Run

_VEHICLES_PER_PIECE = 100
# A replay counts its ids from 1, and they stay as its files have them. A node's are far longer.
_LONG_ID = 10**9
_PATH_POINTS = 60
_EVIDENCE_POINTS = 24


def vehicles(run: Run, crops: Mapping[int, str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The table of vehicles, and the pieces with their stories. `crops` is by row of the boxes."""
    sightings = _sightings(run, crops)
    listed = run.listed
    states = listed[["t", "x", "y"]].to_numpy(float)
    speeds = np.hypot(listed["vx"].to_numpy(), listed["vy"].to_numpy())
    labels, names = listed["label"].cat.codes.to_numpy(), listed["label"].cat.categories.tolist()
    table, pieces = [], defaultdict[str, dict[int, Any]](dict)
    for number, (vehicle_id, rows) in enumerate(
        sorted(listed.groupby("vehicle_id").indices.items())
    ):
        seen, placed = sightings[vehicle_id], rows[~np.isnan(states[rows, 1])]
        merges = [sighting["merge"]["probability"] for sighting in seen if "merge" in sighting]
        piece = number // _VEHICLES_PER_PIECE
        table.append(
            {
                "id": int(vehicle_id),
                "name": str(vehicle_id) if vehicle_id < _LONG_ID else short_id(vehicle_id),
                "colour": vehicle_hex(vehicle_id),
                "label": names[np.bincount(labels[rows]).argmax()],
                "start": int(states[rows, 0].min()),
                "end": int(states[rows, 0].max()),
                "cameras": len(seen),
                "boxes": sum(sighting["boxes"] for sighting in seen),
                "weakest": min(merges, default=None),
                "piece": piece,
            }
        )
        pieces[f"vehicles-{piece}"][int(vehicle_id)] = {
            "path": states[_thinned(placed, _PATH_POINTS)].round(1),
            "speed": round(float(np.median(speeds[placed])), 1) if len(placed) else None,
            "sightings": seen,
        }
    return {"vehicles": table}, pieces


def _sightings(run: Run, crops: Mapping[int, str]) -> defaultdict[int, list[dict[str, Any]]]:
    """For each vehicle, what each camera gave to it, in the order in which they came."""
    boxes: pd.DataFrame = run.boxes
    times, probabilities = boxes["t"].to_numpy(), boxes["match_probability"].to_numpy()
    evidence = boxes[list(EVIDENCE)].to_numpy()
    # A box that no other camera shares has the probability 1, whatever its evidence was before.
    shared = boxes.duplicated(["t", "vehicle_id"], keep=False).to_numpy() | (probabilities < 1)
    shared &= evidence.any(axis=1)
    cropped = np.isin(np.arange(len(boxes)), list(crops))
    sightings = defaultdict[int, list[dict[str, Any]]](list)
    for (vehicle_id, camera), rows in boxes.groupby(["vehicle_id", "camera"]).indices.items():
        sighting = {
            "camera": int(camera),
            "start": int(times[rows].min()),
            "end": int(times[rows].max()),
            "boxes": len(rows),
            "crops": [(int(times[row]), crops[row]) for row in rows[cropped[rows]]],
        }
        if len(merged := rows[shared[rows]]):
            shown = _thinned(merged, _EVIDENCE_POINTS)
            sighting["merge"] = {
                "probability": round(float(np.median(probabilities[merged])), 4),
                "usual": np.median(evidence[merged], axis=0).round(2),
                "series": np.column_stack([times[shown], evidence[shown].round(1)]),
            }
        sightings[vehicle_id].append(sighting)
    for seen in sightings.values():
        seen.sort(key=lambda sighting: sighting["start"])
    return sightings


def _thinned(rows: Ints, count: int) -> Ints:
    """With the first and the last."""
    places: Ints = np.linspace(0, len(rows) - 1, min(count, len(rows))).round().astype(np.int64)
    return rows[places]
