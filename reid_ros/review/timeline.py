"""What the player shows at each time, in pieces that the page unpacks when it gets there."""

from typing import Any

import numpy as np

from reid_ros.review.run import BOX, Run

# An hour at 5 Hz. A longer or faster run is thinned to this.
MAX_TICKS = 20_000
_TICKS_PER_PIECE = 200
_CHART_BINS = 180
# Whole numbers pack smaller: decimetres, and hundredths of a radian.
_STATE = {"x": 10, "y": 10, "heading": 100, "length": 10, "width": 10}


def timeline(run: Run) -> tuple[dict[str, Any], dict[str, Any]]:
    """What the page needs at once, and the pieces by name."""
    times = np.unique(run.listed["t"])
    stride = -(-len(times) // MAX_TICKS) or 1
    ticks = times[::-stride][::-1]
    placed = run.listed[run.listed["t"].isin(ticks) & run.listed["x"].notna()]
    states = (placed[list(_STATE)].to_numpy() * list(_STATE.values())).round().astype(np.int64)
    vehicles = _by_tick(
        np.searchsorted(ticks, placed["t"]), len(ticks), placed["vehicle_id"], states
    )

    # Each tick has each camera's newest image since the tick before.
    boxes = run.boxes.assign(tick=np.searchsorted(ticks, run.boxes["t"]))
    boxes = boxes[boxes["t"] == boxes.groupby(["tick", "camera"])["t"].transform("max")]
    columns = boxes[["camera", *BOX]].to_numpy().round().astype(np.int64)
    seen = _by_tick(boxes["tick"].to_numpy(), len(ticks), boxes["vehicle_id"], columns)

    pieces = {}
    for number, start in enumerate(range(0, len(ticks), _TICKS_PER_PIECE)):
        part = slice(start, start + _TICKS_PER_PIECE)
        pieces[f"ticks-{number}"] = {"vehicles": vehicles[part], "boxes": seen[part]}
    index = {
        "ticks": ticks.tolist(),
        "ticksPerPiece": _TICKS_PER_PIECE,
        "tickMs": float(np.median(np.diff(ticks))) if len(ticks) > 1 else 200.0,
        "traffic": _traffic(run),
    }
    return index, pieces


def _by_tick(ticks: Any, count: int, ids: Any, columns: Any) -> list[Any]:
    """For each tick, its rows one after the other, each led by its vehicle's id."""
    order = np.argsort(ticks, kind="stable")
    parts = np.split(
        np.column_stack([ids, columns])[order], np.searchsorted(ticks[order], range(1, count))
    )
    return [part.ravel() for part in parts]


def _traffic(run: Run) -> dict[str, list[float]]:
    """Over time, the boxes in a list and the vehicles that they were merged into."""
    lists = run.boxes.groupby("t")["vehicle_id"].agg(["size", "nunique"])
    count = min(_CHART_BINS, max(len(lists) // 2, 1))
    means = lists.groupby(lists.index * count // (run.duration_ms + 1)).mean()
    means = means.reindex(range(count), fill_value=0).round(2)
    return {"boxes": means["size"].tolist(), "vehicles": means["nunique"].tolist()}
