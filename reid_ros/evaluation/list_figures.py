"""Figures on the merged list, against the true positions on the ground."""

import numpy as np
from scipy.spatial.distance import cdist

from reid_ros.cameras.cameras_file import CamerasFile
from reid_ros.core.boxes import assign
from reid_ros.evaluation.region import in_region
from reid_ros.evaluation.tables import GroundRows, nearest, rows_by
from reid_ros.evaluation.tracking_metrics import idf1, share

GATE_M = 3.0
_NONE = np.zeros(0, np.int64)


def list_figures(
    world: GroundRows, listed: GroundRows, site: CamerasFile
) -> dict[str, float | None]:
    listed = listed[~np.isnan(listed.positions.sum(axis=1))]
    truths, lists = rows_by(world.stamps_ns), rows_by(listed.stamps_ns)
    known, stamps = np.array(list(truths), np.int64), np.array(list(lists), np.int64)
    period = float(np.median(np.diff(known))) if len(known) > 1 else 0.0
    # An empty road has no rows, but a ghost on it still counts.
    for stamp in lists:
        if truths and known[0] < stamp < known[-1] and nearest(known, stamp, period) is None:
            truths[stamp] = _NONE

    matches, errors = [np.zeros((0, 2), np.int64)], []
    labelled = ghosts = 0
    for stamp, truth_rows in truths.items():
        list_stamp = nearest(stamps, stamp, period)
        truth, ours = world[truth_rows], listed[_NONE if list_stamp is None else lists[list_stamp]]
        positions = ours.positions + ours.velocities * (stamp - ours.stamps_ns[:, None]) / 1e9
        distances = cdist(truth.positions, positions)
        rows, columns = assign(distances, distances <= GATE_M)
        counted = in_region(truth.positions, site) & ~truth.ignored
        labelled += int(counted.sum())
        ghosts += int(in_region(np.delete(positions, columns, axis=0), site).sum())
        rows, columns = rows[counted[rows]], columns[counted[rows]]
        matches.append(np.column_stack([truth.ids[rows], ours.ids[columns]]))
        errors += distances[rows, columns].tolist()
    return {
        "list_recall": share(len(errors), labelled),
        "list_precision": share(len(errors), len(errors) + ghosts),
        "list_idf1": idf1(np.concatenate(matches), labelled, len(errors) + ghosts),
        "list_error_m": round(float(np.median(errors)), 2) if errors else None,
        "list_error_p90_m": round(float(np.percentile(errors, 90)), 2) if errors else None,
    }
